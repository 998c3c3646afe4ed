#include "passes/helpers/functions.h"

#include "support/parallel.h"

namespace reloop::passes {

void redirect_functions(const ModuleContext& context, const std::vector<std::uint32_t>& target) {
  std::vector<ir::Function>& functions = context.module.functions;
  std::vector<std::uint32_t> renumbered(functions.size());
  std::uint32_t kept = 0;
  for (std::uint32_t i = 0; i < functions.size(); ++i) {
    if (target[i] != i) continue;
    if (kept != i) {
      functions[kept] = std::move(functions[i]);
      context.memos[kept] = std::move(context.memos[i]);
    }
    renumbered[i] = kept++;
  }
  if (kept == functions.size()) return;
  functions.resize(kept);
  context.memos.resize(kept);

  const auto renamed = [&](std::uint32_t index) {
    return target[index] == kNone ? kNone : renumbered[target[index]];
  };
  for_each_declared_function_index(context.module,
                                   [&](std::uint32_t& index, auto) { index = renamed(index); });
  parallel_for(kept, context.jobs, [&](std::size_t i) {
    rename_functions_in(context, i, [&](std::uint32_t index, bool) { return renamed(index); });
  });
}

}  // namespace reloop::passes
