// Irreducible loops, found among siblings in the dominator tree.
#pragma once

#include "graph/dominators.h"

namespace reloop::graph {

// The sibling of `to` that dominates `from`; or kNone, if `from` is the immediate dominator of `to`, or `to`
// is the entry. For a back edge that is `to` itself.
inline Node lift_edge(const Dominators& dominators, Node from, Node to) {
  const std::uint32_t level = dominators.tree().depth(to);
  if (level == 0 || dominators.tree().depth(from) < level) return kNone;
  return dominators.tree().ancestor_at(from, level);
}

// Lifts every edge, and returns the strongly connected sets of two or more siblings. The "successors" of a
// set are its nodes, in reverse postorder.
Digraph find_sibling_cycles(const Digraph& graph, const Order& order, const Dominators& dominators,
                            const Predecessors& predecessors);

}  // namespace reloop::graph
