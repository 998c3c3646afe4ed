// Each edge names a loop that holds its source: a back edge the loop that it closes, and a forward edge the
// loop around its target. The last of these in the order is the innermost. The others hold that loop too, and
// are kept with it until its header needs to know its parent. A vertex that comes before the header of a loop
// that holds it is a second way in.
#include "structure/nesting.h"

#include <algorithm>
#include <utility>

namespace reloop::structure {

bool Nesting::compute(const FlowGraph& flow, const graph::Order& order, Layout& layout) {
  const std::uint32_t count = order.size() + 1;
  // Until its turn comes a vertex is the target of back edges alone, and so stands for its own loop.
  Row* const rows = rows_.take(count);
  for (Position at = kOutside; at < count; ++at) rows[at] = {at, 0, kOutside};
  exits_.resize(1);
  headers_.clear();

  const auto nest = [&](Position at, Vertex& vertex, const auto& successors) {
    Position innermost = rows[successors[0]].around;
    for (std::size_t i = 1; i < successors.size(); ++i) {
      const Position loop = rows[successors[i]].around;
      const Position outer = std::min(innermost, loop);
      innermost = std::max(innermost, loop);
      // One comparison, in which kOutside wraps round, says that they differ and that both are loops.
      if (outer - 1 < innermost - 1) [[unlikely]]
        add_exit(innermost, outer);
    }
    rows[at].loop = rows[at].around = innermost;
    if (innermost < at) return true;
    vertex.heads_loop = true;
    rows[at].around = close(at);
    return innermost == at;
  };
  if (!layout.number(flow, order, nest)) return false;

  tree_.reserve(count);
  tree_.add_root(kOutside);
  for (auto header = headers_.rbegin(); header != headers_.rend(); ++header)
    tree_.add_leaf(*header, around(*header));
  return true;
}

void Nesting::add_exit(Position loop, Position into) {
  Heap& heap = rows_[loop].exits;
  if (exits_[heap].into == into) return;
  exits_.push_back({into, 0, 0});
  heap = meld(heap, size_of(exits_) - 1);
}

// Returns the loop's parent, which inherits the exits that lead further out.
Position Nesting::close(Position header) {
  headers_.push_back(header);
  Heap heap = rows_[header].exits;
  const Position parent = exits_[heap].into;
  while (heap != 0 && exits_[heap].into == parent) heap = meld(exits_[heap].left, exits_[heap].right);
  rows_[parent].exits = meld(rows_[parent].exits, heap);
  return parent;
}

Nesting::Heap Nesting::meld(Heap a, Heap b) {
  Heap root = 0;
  Heap* link = &root;
  while (a != 0 && b != 0) {
    if (exits_[a].into < exits_[b].into) std::swap(a, b);
    Exit& top = exits_[a];
    *link = a;
    link = &top.left;
    a = std::exchange(top.right, top.left);
  }
  *link = a | b;
  return root;
}

}  // namespace reloop::structure
