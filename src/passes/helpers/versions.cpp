#include "passes/helpers/versions.h"

namespace reloop::passes {
namespace {

using StateVersions = std::array<Version, ir::kStateCount>;

// For each loop of the forest, what it and its inner loops may write.
std::vector<ir::States> find_loop_writes(const FunctionContext& context) {
  const graph::LoopForest& loops = context.analyses.loops();
  std::vector<ir::States> writes(loops.size());
  for (BlockId id = 0; id < context.body.blocks.size(); ++id) {
    if (loops.loop_of(id) == graph::LoopForest::kRoot) continue;
    for (const Value inst : context.body.blocks[id].code)
      writes[loops.loop_of(id)] |= ir::effects_in(context.module, context.body[inst]).writes;
  }
  for (graph::LoopId loop = 1; loop < loops.size(); ++loop) writes[loops.parent(loop)] |= writes[loop];
  return writes;
}

}  // namespace

RELOOP_FLATTEN Versions::Versions(const FunctionContext& context)
    : read_by_(context.body.value_count()), made_(1) {
  const ir::Body& body = context.body;
  const ir::Cfg& cfg = context.analyses.cfg();
  const std::vector<ir::States> loop_writes =
      context.analyses.dominators().has_cycles() ? find_loop_writes(context) : std::vector<ir::States>();
  Worklist<StateVersions> at_end(body.blocks.size());
  for (const BlockId id : cfg.order.nodes()) {
    // The first edge in reverse postorder never retreats.
    StateVersions current = id == 0 ? StateVersions{} : at_end[cfg.incoming[id].front().from];
    ir::States stale;
    for (const ir::EdgeRef edge : cfg.incoming[id]) {
      if (!cfg.order.retreats(edge.from, id)) {
        for (unsigned i = 0; i < ir::kStateCount; ++i) {
          if (at_end[edge.from][i] != current[i]) stale.add(static_cast<State>(i));
        }
      } else if (context.analyses.preorder().dominates(id, edge.from)) {
        stale |= loop_writes[context.analyses.loops().loop_of(id)];
      } else {
        stale = ir::States::all();
      }
    }
    const auto renew = [&](ir::States changed, Value write) {
      changed.for_each(
          [&](State state) { current[index_of(state)] = add({write, current[index_of(state)]}); });
    };
    renew(stale, Value::None);
    for (const Value inst : body.blocks[id].code) {
      const ir::Effects effects = ir::effects_in(context.module, body[inst]);
      if (effects.writes.empty())
        effects.reads.for_each([&](State state) { read_by_[inst] = current[index_of(state)]; });
      if (effects.allocates) read_by_[inst] = current[index_of(State::Heap)];
      renew(effects.writes, inst);
    }
    at_end[id] = current;
  }
}

}  // namespace reloop::passes
