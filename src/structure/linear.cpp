// The Relooper's shapes without its floods. What an entry owns is its dominator subtree, and a Loop is a
// natural loop. So a node goes under its immediate dominator, or after the outermost loop that holds the
// dominator and not the node. O(E log N) at worst.
//
// Each search for dominators here goes once along the forward edges. That is enough: all those into a vertex
// come before those out of it, and in a reducible graph a back edge changes no dominator.
#include "structure/linear.h"

#include <bit>

#include "graph/dominators.h"

namespace reloop::structure {
namespace {

// A vertex's dominators are itself, and those that all its predecessors share. Most immediate dominators are
// near, so each set is kept only for the 63 positions before its vertex: bit k stands for the one k places
// back. Fills `immediate`, with kOutside where the dominator is further away.
void find_near_dominators(const Layout& layout, DominatorMemory& memory) {
  constexpr std::uint64_t kItself = 1;
  auto& [near, immediate] = memory;
  near.assign(layout.rows(), ~kItself);
  near[kEntry] = 0;
  for (const auto [from, to] : layout.forward_edges()) {
    const std::uint32_t distance = to - from;
    near[to] &= distance < 64 ? (near[from] | kItself) << distance : 0;
  }
  immediate.resize_for_overwrite(layout.rows());
  for (const Position at : layout.positions())
    immediate[at] = near[at] == 0 ? kOutside : Position{at - std::countr_zero(near[at])};
}

// Finds the other immediate dominators, by climbing from the later of two predecessors until they meet. That
// may be quadratic, so it gives up, and returns false, when its fuel is spent.
bool find_far_dominators(const Layout& layout, DominatorMemory& memory) {
  constexpr std::int64_t kFuelPerEdge = 16;
  auto& [near, immediate] = memory;
  if (layout.rows() <= 64) return true;
  std::int64_t fuel = kFuelPerEdge * static_cast<std::int64_t>(layout.forward_edges().size());
  for (const auto [from, to] : layout.forward_edges()) {
    if (near[to] != 0) continue;
    Position a = from;
    Position b = immediate[to] == kOutside ? from : immediate[to];
    for (; a != b; --fuel) {
      const Position lifted = immediate[later(a, b)];
      a = earlier(a, b);
      b = lifted;
    }
    if (fuel < 0) return false;
    immediate[to] = a;
  }
  return true;
}

void find_dominators(const FlowGraph& flow, const graph::Order& order, const Layout& layout,
                     DominatorMemory& memory) {
  find_near_dominators(layout, memory);
  if (find_far_dominators(layout, memory)) return;
  graph::Dominators general;
  general.compute(flow.topology(), order);
  for (const Position at : IdRange<Position>(kEntry + 1, layout.rows()))
    memory.immediate[at] = position_of(order, Node{general.immediate(layout[at].node)});
}

}  // namespace

void lay_out_by_dominators(const FlowGraph& flow, const graph::Order& order, const Nesting& nesting,
                           DominatorMemory& memory, Layout& layout) {
  find_dominators(flow, order, layout, memory);
  for (const Position at : layout.positions()) {
    const Position dominator = memory.immediate[at];
    Vertex& vertex = layout[at];
    vertex.after_loop = nesting.loop_of(dominator) != nesting.around(at);
    vertex.parent =
        vertex.after_loop ? nesting.loop_within(nesting.around(at), nesting.loop_of(dominator)) : dominator;
  }
}

}  // namespace reloop::structure
