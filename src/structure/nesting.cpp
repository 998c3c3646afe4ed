// Each edge names a loop that holds its source: a back edge names the loop that it closes, and a forward edge
// the loop around its target. The innermost of these is the source's loop. The others hold that loop too, and
// are kept with it until the pass comes to its header, which takes the innermost of them as its parent.
#include "structure/nesting.h"

#include <algorithm>
#include <utility>

namespace reloop::structure {

RELOOP_FLATTEN bool Nesting::compute(Layout& layout) {
  rows_.assign(layout.rows());
  cells_.assign(1);
  headers_.clear();
  for (const auto [from, to] : layout.back_edges()) {
    add_to_loop(from, to);
    if (!layout[to].heads_loop) headers_.push_back(to);
    layout[to].heads_loop = true;
  }
  if (headers_.empty()) return true;
  std::sort(headers_.begin(), headers_.end());

  std::size_t open_loops = headers_.size();
  const auto edges = layout.forward_edges();
  for (auto edge = edges.rbegin(); edge != edges.rend(); ++edge) {
    while (open_loops > 0 && headers_[open_loops - 1] > edge->from) close_loop(headers_[--open_loops]);
    const Position loop = around(edge->to);
    // The edge leads into the middle of a loop from before its header, and so is a second way in.
    if (loop > edge->from) return false;
    add_to_loop(edge->from, loop);
  }

  tree_.reserve(layout.rows());
  tree_.add_root(kOutside);
  while (open_loops > 0) close_loop(headers_[--open_loops]);
  for (const Position header : headers_) tree_.add_leaf(header, around(header));
  return true;
}

// Notes that `loop` holds a vertex.
void Nesting::add_to_loop(Position at, Position loop) {
  Row& row = rows_[at];
  const Position outer = earlier(row.loop, loop);
  const Position inner = later(row.loop, loop);
  row.loop = inner;
  row.around = inner;
  if (outer != inner && outer != kOutside) note_outer_loop(inner, outer);
}

void Nesting::note_outer_loop(Position inner, Position outer) {
  Heap& heap = rows_[inner].outer_loops;
  if (cells_[heap].loop != outer) heap = meld(heap, cells_.add({outer}));
}

// Finds the loop's parent, which inherits the loops further out.
void Nesting::close_loop(Position header) {
  Heap heap = rows_[header].outer_loops;
  const Position parent = cells_[heap].loop;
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
