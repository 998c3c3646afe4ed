#include "passes/functions.h"

#include "ir/likely_callees.h"
#include "support/parallel.h"

namespace reloop::passes {

void redirect_functions(const ModuleContext& context, const std::vector<std::uint32_t>& target) {
  std::vector<ir::Function>& functions = context.module.functions;
  std::vector<std::uint32_t> renumbered(functions.size());
  std::uint32_t kept = 0;
  for (std::uint32_t i = 0; i < functions.size(); ++i) {
    if (target[i] != i) continue;
    if (kept != i)
      functions[kept] = std::move(functions[i]), context.memos[kept] = std::move(context.memos[i]);
    renumbered[i] = kept++;
  }
  if (kept == functions.size()) return;
  functions.resize(kept);
  context.memos.resize(kept);

  const auto rename = [&](std::uint32_t& index, auto) { index = renumbered[target[index]]; };
  for_each_declared_function_index(context.module, rename);
  parallel_for(kept, context.jobs, [&](std::size_t i) {
    ir::Body& body = functions[i].body;
    for (const ir::Mention mention : context.survey(i).mentions) {
      ir::Inst& inst = body[mention.inst];
      const ir::Immediate immediate = ir::info(inst.op).immediate;
      if (immediate == ir::Immediate::Function) rename(inst.words[0], nullptr);
      if (immediate != ir::Immediate::Indirect) continue;
      for (std::uint32_t& hint : ir::likely_callees(inst))
        hint = hint == 0 || target[hint - 1] == kNone ? 0 : renumbered[target[hint - 1]] + 1;
    }
  });
}

}  // namespace reloop::passes
