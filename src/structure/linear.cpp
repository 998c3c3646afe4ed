// The Relooper's shapes without its floods. What an entry owns is its dominator subtree, and a Loop is a
// natural loop. So a node goes under its immediate dominator, or after the outermost loop that holds the
// dominator and not the node. O(E log N) at worst.
#include "structure/linear.h"

namespace reloop::structure {
namespace {

// One pass along the order is enough: it meets all forward edges into a vertex before the vertex, and in a
// reducible graph a back edge changes no dominator.
void find_dominators(const Layout& layout, DominatorTree& dominators) {
  auto& [tree, immediate] = dominators;
  immediate.assign(layout.rows(), kOutside);
  tree.reserve(layout.rows());
  tree.add_root(kOutside);
  for (const Position at : layout.positions()) {
    tree.add_leaf(at, immediate[at]);
    for (const Edge edge : layout[at].edges) {
      const Position to = layout.target(edge);
      if (to <= at) continue;
      immediate[to] = immediate[to] == kOutside ? at : Position{tree.common_ancestor(immediate[to], at)};
    }
  }
}

}  // namespace

void lay_out_by_dominators(const Nesting& nesting, DominatorTree& dominators, Layout& layout) {
  find_dominators(layout, dominators);
  for (const Position at : layout.positions()) {
    const Position dominator = dominators.immediate[at];
    Vertex& vertex = layout[at];
    vertex.after_loop = nesting.loop_of(dominator) != nesting.around(at);
    vertex.parent =
        vertex.after_loop ? nesting.loop_within(nesting.around(at), nesting.loop_of(dominator)) : dominator;
  }
}

}  // namespace reloop::structure
