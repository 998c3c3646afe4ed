#include "passes/helpers/versions.h"

namespace reloop::passes {
namespace {

constexpr std::array kStateReads{ir::kReadsMemory, ir::kReadsGlobal, ir::kReadsTable};
using State = std::array<Version, kStateReads.size()>;

}  // namespace

std::vector<ir::Effects> find_loop_effects(const FunctionContext& context) {
  const graph::LoopForest& loops = context.analyses.loops();
  std::vector<ir::Effects> effects(loops.size());
  for (BlockId id = 0; id < context.body.blocks.size(); ++id) {
    if (loops.loop_of(id) == graph::LoopForest::kRoot) continue;
    for (const Value inst : context.body.blocks[id].code)
      effects[loops.loop_of(id)] |= ir::info(context.body[inst].op).effects;
  }
  for (graph::LoopId loop = 1; loop < loops.size(); ++loop) effects[loops.parent(loop)] |= effects[loop];
  return effects;
}

RELOOP_FLATTEN Versions::Versions(const FunctionContext& context)
    : read_by_(context.body.value_count()), made_(1) {
  const ir::Body& body = context.body;
  const ir::Cfg& cfg = context.analyses.cfg();
  const std::vector<ir::Effects> loop_effects =
      context.analyses.dominators().has_cycles() ? find_loop_effects(context) : std::vector<ir::Effects>();
  Worklist<State> at_end(body.blocks.size());
  for (const BlockId id : cfg.order.nodes()) {
    // The first edge in reverse postorder never retreats.
    State state = id == 0 ? State{} : at_end[cfg.incoming[id].front().from];
    ir::Effects stale = 0;
    for (const ir::EdgeRef edge : cfg.incoming[id]) {
      if (!cfg.order.retreats(edge.from, id)) {
        for (std::size_t i = 0; i < state.size(); ++i)
          stale |= at_end[edge.from][i] == state[i] ? 0 : kStateReads[i];
      } else if (context.analyses.preorder().dominates(id, edge.from)) {
        stale |= ir::reads_changed_by(loop_effects[context.analyses.loops().loop_of(id)]);
      } else {
        stale = ir::kReads;
      }
    }
    const auto renew = [&](ir::Effects changed, Value write) {
      for (std::size_t i = 0; changed != 0 && i < state.size(); ++i) {
        if ((changed & kStateReads[i]) != 0) state[i] = add({write, state[i]});
      }
    };
    renew(stale, Value::None);
    for (const Value inst : body.blocks[id].code) {
      const ir::Effects effects = ir::info(body[inst].op).effects;
      read_by_[inst] =
          state[(effects & ir::kReadsTable) != 0 ? 2 : (effects & ir::kReadsGlobal) / ir::kReadsGlobal];
      renew(ir::reads_changed_by(effects), inst);
    }
    at_end[id] = state;
  }
}

}  // namespace reloop::passes
