// The natural loops, in one pass against the order and without dominators or predecessors. The same pass
// tells whether the graph is reducible. O(E log E) at worst.
#pragma once

#include "graph/ancestry.h"
#include "structure/layout.h"

namespace reloop::structure {

// A loop is known by the id of its header. So of two loops that hold a vertex, the greater is the
// inner.
class Nesting {
 public:
  // Marks the headers in `layout`. Returns false, and leaves nothing of use, if a loop has several entries.
  bool compute(Layout& layout);

  // The innermost loop that holds a vertex, or kOutside.
  [[nodiscard]] VertexId loop_of(VertexId at) const { return rows_[at].loop; }
  // The same, without the loop that the vertex heads.
  [[nodiscard]] VertexId around(VertexId at) const { return rows_[at].around; }

  // The loop directly within `outer` that is `inner` or holds it.
  [[nodiscard]] VertexId loop_within(VertexId outer, VertexId inner) const {
    return VertexId{tree_.nearest(inner, [&](graph::Node loop) { return around(VertexId{loop}) <= outer; })};
  }

 private:
  // A skew heap of loops, with the innermost on top. It is known by its top cell.
  enum Heap : std::uint32_t { kEmpty = 0 };

  struct Cell {
    VertexId loop = kOutside;
    Heap left = kEmpty;
    Heap right = kEmpty;
  };

  struct Row {
    VertexId loop = kOutside;
    VertexId around = kOutside;
    Heap outer_loops = kEmpty;  // of a header: loops that are known to hold its loop
  };

  VertexId inner_of(VertexId a, VertexId b);
  void note_outer_loop(VertexId inner, VertexId outer);
  void close_loop(VertexId header);
  Heap meld(Heap a, Heap b);

  Table<VertexId, Row> rows_;
  Table<Heap, Cell> cells_;
  List<VertexId> headers_;
  graph::Ancestry tree_;
};

}  // namespace reloop::structure
