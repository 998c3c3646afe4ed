// The dominator tree of a reducible graph, grown in one pass along the order. O(E log N) at worst.
//
// Positions fall into chunks of 64, and a vertex has a mask of its dominators in its own chunk. Most edges
// are short, and then one AND finds a common dominator. The chunks cut the tree into pieces, and a second
// tree over the pieces' roots serves the long edges.
#pragma once

#include <algorithm>
#include <bit>

#include "graph/ancestry.h"
#include "structure/layout.h"

namespace reloop::structure {

class Dominance {
 public:
  void reset(Position last) {
    std::fill_n(rows_.take(last + 1), last + 1, kUnreached);
    immediate_.take(last + 1);
    rows_[1] = {bit(kOutside), kOutside};
    roots_.reserve(last + 1);
    roots_.add_root(kOutside);
  }

  // Returns the immediate dominator of the vertex at `at`, and adds its edges. Call it for each in turn.
  Position settle(const Layout& layout, Position at) {
    Row* const rows = rows_.data();
    const Position above = immediate_[at] = nearest(rows[at]);
    const Position chunk = at - at % kChunk;
    Mask mask = rows[at].mask;
    if (above < chunk) {
      mask = 0;
      roots_.add_leaf(at, root_of(above));
    }
    mask |= bit(at);
    rows[at] = {mask, at};
    rows[kOutside] = kUnreached;
    // A short back edge changes nothing, since its target dominates it.
    layout.visit_successors(layout[at], [&](Position to) {
      Row& row = rows[to];
      if (row.at >= chunk && (row.mask & mask) != 0) [[likely]] {
        row = {row.mask & mask, at};
      } else if (to > at) {
        row = meet(nearest(row), at);
      }
    });
    return above;
  }

 private:
  using Mask = std::uint64_t;  // an earlier position has a higher bit
  static constexpr Position kChunk = 64;

  // A vertex, given as its mask and any position in its chunk. Until a vertex is settled, its row holds the
  // nearest that dominates the edges into it so far.
  struct Row {
    Mask mask;
    Position at;
  };
  static constexpr Row kUnreached{~Mask{0}, kNone};

  static Mask bit(Position at) { return Mask{1} << (~at % kChunk); }
  static Position nearest(const Row& row) { return (row.at | (kChunk - 1)) - std::countr_zero(row.mask); }

  [[nodiscard]] Position root_of(Position at) const {
    return at - at % kChunk + std::countl_zero(rows_[at].mask);
  }

  [[nodiscard]] Row meet(Position a, Position b) const;

  Scratch<Row> rows_;
  Scratch<Position> immediate_;
  graph::Ancestry roots_;
};

}  // namespace reloop::structure
