// Removes the functions that no export, table, global or start function leads to. Imports stay: a host that
// does not supply one must still be refused.
#include <utility>

#include "passes/helpers/functions.h"
#include "passes/passes.h"

namespace reloop::passes {

void remove_dead_functions(const ModuleContext& context) {
  ir::Module& module = context.module;
  std::vector<std::uint32_t> target(module.functions.size(), kNone);
  std::vector<std::uint32_t> pending;
  const auto keep = [&](std::uint32_t function, auto) {
    if (std::exchange(target[function], function) == kNone) pending.push_back(function);
  };
  for_each_declared_function_index(module, keep);
  for (std::uint32_t function = 0; function < module.functions.size(); ++function) {
    if (module.functions[function].import) target[function] = function;
  }
  while (!pending.empty()) {
    const std::uint32_t function = pending.back();
    pending.pop_back();
    for_each_function_index(context, function, keep);
  }
  for (std::uint32_t function = 0; function < module.functions.size(); ++function) {
    if (target[function] == kNone) context.remark(function, kNone, "removed: nothing uses it");
  }
  redirect_functions(context, target);
}

}  // namespace reloop::passes
