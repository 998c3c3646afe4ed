#include "passes/helpers/functions.h"

#include "support/parallel.h"

namespace reloop::passes {

namespace {

void rename_everywhere(const ModuleContext& context, const std::vector<std::uint32_t>& renamed) {
  for_each_declared_function_index(context.module,
                                   [&](std::uint32_t& index, auto) { index = renamed[index]; });
  parallel_for(context.module.functions.size(), context.jobs, [&](std::size_t i) {
    rename_functions_in(context, i, [&](std::uint32_t index, bool) { return renamed[index]; });
  });
}

}  // namespace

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

  std::vector<std::uint32_t> renamed(target.size(), kNone);
  for (std::uint32_t i = 0; i < target.size(); ++i) {
    if (target[i] != kNone) renamed[i] = renumbered[target[i]];
  }
  rename_everywhere(context, renamed);
}

void reorder_functions(const ModuleContext& context, const std::vector<std::uint32_t>& order) {
  std::vector<ir::Function> functions;
  std::vector<BodyMemo> memos;
  std::vector<std::uint32_t> renamed(order.size());
  functions.reserve(order.size());
  memos.reserve(order.size());
  for (const std::uint32_t function : order) {
    renamed[function] = size_of(functions);
    functions.push_back(std::move(context.module.functions[function]));
    memos.push_back(std::move(context.memos[function]));
  }
  context.module.functions = std::move(functions);
  context.memos = std::move(memos);
  rename_everywhere(context, renamed);
}

}  // namespace reloop::passes
