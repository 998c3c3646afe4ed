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
  // Calls `found(position, immediate dominator)` for each vertex in turn.
  template <class Found>
  void compute(const Layout& layout, const Found& found) {
    const Position last = layout.last();
    Row* const rows = rows_.take(last + 1);
    std::fill_n(rows, last + 1, kUnreached);
    rows[1] = {bit(kOutside), kOutside};
    // A back edge within a chunk changes nothing, since its target dominates it.
    if (last < kChunk) {
      for (Position at = 1; at <= last; ++at) {
        found(at, nearest({rows[at].mask, kOutside}));
        const Mask mask = rows[at].mask | bit(at);
        layout.visit_successors(layout[at], [&](Position to) { rows[to].mask &= mask; });
      }
      return;
    }
    immediate_.take(last + 1);
    roots_.reserve(last + 1);
    roots_.add_root(kOutside);
    for (Position at = 1; at <= last; ++at) found(at, settle(layout, at));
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
  static Position nearest(const Row& row) {
    return (row.at | (kChunk - 1)) - std::countr_zero(row.mask | bit(kOutside));
  }

  [[nodiscard]] Position root_of(Position at) const {
    return at - at % kChunk + std::countl_zero(rows_[at].mask);
  }

  // Returns the immediate dominator of a vertex, and adds its edges.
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

  [[nodiscard]] Row meet(Position a, Position b) const;

  Scratch<Row> rows_;
  Scratch<Position> immediate_;
  graph::Ancestry roots_;
};

}  // namespace reloop::structure
