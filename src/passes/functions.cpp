#include "passes/functions.h"

#include "support/parallel.h"

namespace reloop::passes {

void redirect_functions(const ModuleContext& context, const std::vector<std::uint32_t>& target) {
  std::vector<ir::Function>& functions = context.module.functions;
  context.settled.resize(functions.size());
  std::vector<std::uint32_t> renumbered(functions.size());
  std::uint32_t kept = 0;
  for (std::uint32_t i = 0; i < functions.size(); ++i) {
    if (target[i] != i) continue;
    if (kept != i) functions[kept] = std::move(functions[i]);
    context.settled[kept] = context.settled[i];
    renumbered[i] = kept++;
  }
  if (kept == functions.size()) return;
  functions.resize(kept);
  context.settled.resize(kept);

  const auto rename = [&](std::uint32_t& index, auto) { index = renumbered[target[index]]; };
  for_each_declared_function_index(context.module, rename);
  parallel_for(kept, context.jobs,
               [&](std::size_t i) { for_each_function_index(functions[i].body, rename); });
}

}  // namespace reloop::passes
