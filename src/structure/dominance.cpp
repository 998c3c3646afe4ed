#include "structure/dominance.h"

namespace reloop::structure {

// Lifts both into the piece that holds their nearest common dominator.
Dominance::Row Dominance::meet(Position a, Position b) const {
  constexpr int kShortClimb = 6;
  for (int steps = 0; steps < kShortClimb; ++steps) {
    const Mask common = rows_[a].mask & rows_[b].mask;
    if (((a ^ b) < kChunk) & (common != 0)) return {common, a};
    const Position later = std::max(a, b);
    a = std::min(a, b);
    b = immediate_[root_of(later)];
  }
  const Position piece = roots_.common_ancestor(root_of(a), root_of(b));
  const auto lift = [&](Position at) {
    return root_of(at) == piece ? at : immediate_[roots_.ancestor_at(root_of(at), roots_.depth(piece) + 1)];
  };
  return {rows_[lift(a)].mask & rows_[lift(b)].mask, piece};
}

}  // namespace reloop::structure
