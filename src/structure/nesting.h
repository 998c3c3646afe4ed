// The natural loops, in one pass against the order and without dominators or predecessors. The same pass
// tells whether the graph is reducible. O(E log E) at worst.
#pragma once

#include "graph/ancestry.h"
#include "structure/layout.h"

namespace reloop::structure {

// A loop is known by its header.
class Nesting {
 public:
  // Numbers `layout`, and marks its headers. Returns false, and leaves nothing of use, if a loop has several
  // entries.
  bool compute(const FlowGraph& flow, const graph::Order& order, Layout& layout);

  // The innermost loop that holds a vertex, or kOutside; and the same without the loop that it heads.
  [[nodiscard]] Position loop_of(Position at) const { return rows_[at].loop; }
  [[nodiscard]] Position around(Position at) const { return rows_[at].around; }

  // The loop directly within `outer` that is `inner` or holds it.
  [[nodiscard]] Position loop_within(Position outer, Position inner) const {
    return tree_.nearest(inner, [&](Position loop) { return around(loop) <= outer; });
  }

 private:
  // An index in exits_, or 0 for an empty heap.
  using Heap = std::uint32_t;

  // A node of a skew heap, with the innermost loop on top.
  struct Exit {
    Position into;
    Heap left;
    Heap right;
  };

  struct Row {
    Position around;
    Heap exits;  // of a header, the outer loops that edges from its loop lead into
    Position loop;
  };

  void add_exit(Position loop, Position into);
  Position close(Position header);
  Heap meld(Heap a, Heap b);

  Scratch<Row> rows_;
  std::vector<Exit> exits_;
  std::vector<Position> headers_;
  graph::Ancestry tree_;
};

}  // namespace reloop::structure
