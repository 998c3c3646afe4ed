// The Relooper's shapes without its floods. What an entry owns is its dominator subtree, and a Loop is a
// natural loop. So a node goes under its immediate dominator, or after the outermost loop that holds the
// dominator and not the node. O(N log N) at worst.
#include "structure/layout.h"

namespace reloop::structure {

void lay_out_by_dominators(const graph::Order& order, const graph::Dominators& dominators,
                           const graph::LoopForest& loops, std::uint32_t node_count, Layout& layout) {
  layout.order.assign(order.nodes().begin(), order.nodes().end());
  layout.places.resize(node_count);
  if (!dominators.has_cycles()) {
    for (const Node node : order.nodes()) layout.places[node] = {dominators.immediate(node)};
    return;
  }
  for (const Node node : order.nodes()) {
    Placement& place = layout.places[node];
    place = {dominators.immediate(node), false, loops.heads_natural_loop(node)};
    if (place.parent == kNone) continue;
    const graph::LoopId around = place.heads_loop ? loops.parent(loops.loop_of(node)) : loops.loop_of(node);
    const graph::LoopId from = loops.loop_of(place.parent);
    if (from == around) continue;
    place.parent = loops.headers(loops.tree().ancestor_at(from, loops.depth(around) + 1)).front();
    place.after_loop = true;
  }
}

}  // namespace reloop::structure
