// Iterated dominance frontiers, without the frontiers themselves, whose total size can be quadratic.
//
// The frontier of a block is the targets of those edges out of its dominator subtree that lead no deeper than
// the block (Sreedhar and Gao, 1995). With edges listed by their source's preorder a subtree is one run of
// the list, and a segment tree of least depths finds each such edge in O(log E).
#pragma once

#include "ir/cfg.h"

namespace reloop::ir {

class IteratedFrontier {
 public:
  IteratedFrontier(const Cfg& cfg, const graph::Dominators& dominators,
                   const graph::DominatorPreorder& preorder);

  // Without the blocks that are less than `least_depth` deep in the dominator tree, and what only those would
  // add. Valid until the next call.
  std::span<const BlockId> of(std::span<const BlockId> blocks, std::uint32_t least_depth);

 private:
  void search(BlockId block);
  void take_edges_below(std::uint32_t node, std::uint32_t depth);

  const graph::Dominators& dominators_;
  const graph::DominatorPreorder& preorder_;
  std::vector<std::uint32_t> first_edge_;  // by preorder position
  std::vector<BlockId> targets_;
  std::uint32_t leaves_ = 1;
  std::vector<std::uint32_t>
      least_;  // the segment tree: the least depth of a block whose frontier has the edge
  std::vector<std::uint32_t> deepest_;  // another, of the greatest depth of an edge's target
  std::uint32_t least_depth_ = 0;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> undo_;
  std::vector<BlockId> frontier_;
  std::vector<bool> in_frontier_;
};

}  // namespace reloop::ir
