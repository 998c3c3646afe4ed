// Each edge names a loop that holds its source: a back edge names the loop that it closes, and a forward edge
// the loop around its target. The innermost of these is the source's loop. The others hold that loop too, and
// are kept with it until the pass comes to its header, which takes the innermost of them as its parent.
#include "structure/nesting.h"

#include <algorithm>
#include <utility>

namespace reloop::structure {

RELOOP_FLATTEN bool Nesting::compute(Layout& layout) {
  // Until its turn comes, a vertex is the target of back edges alone, and so stands for its own loop.
  rows_.resize_for_overwrite(layout.rows());
  for (const VertexId at : IdRange<VertexId>(kOutside, layout.rows())) rows_[at] = {.around = at};
  cells_.assign(1);
  headers_.clear();
  for (VertexId at = layout.last(); at != kOutside; at = before(at)) {
    VertexId loop = around(layout[at].to[0]);
    layout.for_each_target(at, [&](VertexId to) { loop = inner_of(loop, around(to)); });
    // An edge leads into the middle of a loop from before its header, and so is a second way in.
    if (loop > at) return false;
    rows_[at].loop = loop;
    rows_[at].around = loop;
    if (loop != at) continue;
    layout[at].heads_loop = true;
    headers_.push_back(at);
    close_loop(at);
  }

  tree_.reserve(layout.rows());
  tree_.add_root(kOutside);
  while (!headers_.empty()) {
    const VertexId header = headers_.pop_back();
    tree_.add_leaf(header, around(header));
  }
  return true;
}

// Returns the inner of two loops that hold one vertex, and notes that the other holds it.
VertexId Nesting::inner_of(VertexId a, VertexId b) {
  const VertexId outer = earlier(a, b);
  const VertexId inner = later(a, b);
  if (outer != inner && outer != kOutside) note_outer_loop(inner, outer);
  return inner;
}

void Nesting::note_outer_loop(VertexId inner, VertexId outer) {
  Heap& heap = rows_[inner].outer_loops;
  if (cells_[heap].loop != outer) heap = meld(heap, cells_.add({outer}));
}

// Finds the loop's parent, which inherits the loops further out.
void Nesting::close_loop(VertexId header) {
  Heap heap = rows_[header].outer_loops;
  const VertexId parent = cells_[heap].loop;
  while (heap != kEmpty && cells_[heap].loop == parent) heap = meld(cells_[heap].left, cells_[heap].right);
  rows_[parent].outer_loops = meld(rows_[parent].outer_loops, heap);
  rows_[header].around = parent;
}

// Merges the right spines of both heaps, and swaps the children of each cell on the way.
Nesting::Heap Nesting::meld(Heap a, Heap b) {
  Heap root = kEmpty;
  Heap* link = &root;
  while (a != kEmpty && b != kEmpty) {
    if (cells_[a].loop < cells_[b].loop) std::swap(a, b);
    Cell& top = cells_[a];
    *link = a;
    link = &top.left;
    a = std::exchange(top.right, top.left);
  }
  *link = a != kEmpty ? a : b;
  return root;
}

}  // namespace reloop::structure
