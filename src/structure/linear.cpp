// The Relooper's shapes without its floods. What an entry owns is its dominator subtree, and a Loop is a
// natural loop. So a node goes under its immediate dominator, or after the outermost loop that holds the
// dominator and not the node. O(E log N) at worst.
#include "structure/linear.h"

#include "support/tuning.h"

namespace reloop::structure {

RELOOP_FLATTEN void lay_out_by_dominators(const Nesting& nesting, Dominance& dominance, Layout& layout) {
  dominance.compute(layout, [&](Position at, Position above) {
    const Position around = nesting.around(at);
    const Position from = nesting.loop_of(above);
    Vertex& vertex = layout[at];
    vertex.after_loop = from != around;
    vertex.parent = from == around ? above : nesting.loop_within(around, from);
  });
}

}  // namespace reloop::structure
