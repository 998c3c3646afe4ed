// Each edge names a loop that holds its source: a back edge names the loop that it closes, and a forward edge
// the loop around its target. The innermost of these is the source's loop. The others hold that loop too, and
// are kept with it until the pass comes to its header, which takes the innermost of them as its parent.
#include "structure/nesting.h"

#include <algorithm>
#include <utility>

namespace reloop::structure {

bool Nesting::compute(Layout& layout) {
  // Until the pass comes to a vertex, only back edges ask for the loop around it, and they mean its own.
  rows_.resize(layout.rows());
  for (const Position at : IdRange<Position>(kOutside, layout.rows())) rows_[at] = {at, at, kEmpty};
  cells_.assign(1);
  headers_.clear();

  for (Position at = layout.last(); at != kOutside; at = before(at)) {
    const Position loop = find_innermost_loop(layout, at);
    // A vertex that comes before the header of a loop that holds it is a second way into that loop.
    if (loop > at) return false;
    rows_[at].loop = loop;
    rows_[at].around = loop;
    if (loop == at) {
      layout[at].heads_loop = true;
      rows_[at].around = close_loop(at);
    }
  }

  tree_.reserve(layout.rows());
  tree_.add_root(kOutside);
  for (auto header = headers_.rbegin(); header != headers_.rend(); ++header)
    tree_.add_leaf(*header, around(*header));
  return true;
}

Position Nesting::find_innermost_loop(const Layout& layout, Position at) {
  Position innermost = kOutside;
  for (const Edge edge : layout[at].edges) {
    const Position loop = around(layout.target(edge));
    const Position outer = std::min(innermost, loop);
    innermost = std::max(innermost, loop);
    if (outer != kOutside && outer != innermost) note_outer_loop(innermost, outer);
  }
  return innermost;
}

void Nesting::note_outer_loop(Position inner, Position outer) {
  Heap& heap = rows_[inner].outer_loops;
  if (cells_[heap].loop != outer) heap = meld(heap, cells_.add({outer}));
}

// Returns the loop's parent, which inherits the loops further out.
Position Nesting::close_loop(Position header) {
  headers_.push_back(header);
  Heap heap = rows_[header].outer_loops;
  const Position parent = cells_[heap].loop;
  while (heap != kEmpty && cells_[heap].loop == parent) heap = meld(cells_[heap].left, cells_[heap].right);
  rows_[parent].outer_loops = meld(rows_[parent].outer_loops, heap);
  return parent;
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
