#include "ir/frontier.h"

#include <algorithm>
#include <utility>

namespace reloop::ir {

IteratedFrontier::IteratedFrontier(const Cfg& cfg, const graph::Dominators& dominators,
                                   const graph::DominatorPreorder& preorder)
    : dominators_(dominators), preorder_(preorder), in_frontier_(cfg.graph.size()) {
  const graph::Ancestry& tree = dominators.tree();
  std::vector<std::uint32_t> depths;
  std::vector<BlockId> last_source(cfg.graph.size(), kNone);
  first_edge_.reserve(cfg.graph.size() + 1);
  for (const BlockId from : preorder.nodes()) {
    first_edge_.push_back(size_of(targets_));
    for (const BlockId to : cfg.graph.successors(from)) {
      if (dominators.immediate(to) == from) continue;
      // A subtree that holds an earlier edge to the same block has no need of this one.
      const BlockId earlier = std::exchange(last_source[to], from);
      const std::uint32_t apart = earlier == kNone ? 0 : tree.depth(tree.common_ancestor(earlier, from)) + 1;
      targets_.push_back(to);
      depths.push_back(std::max(tree.depth(to), apart));
    }
  }
  first_edge_.push_back(size_of(targets_));

  while (leaves_ < depths.size()) leaves_ *= 2;
  least_.assign(std::size_t{2} * leaves_, kNone);
  std::copy(depths.begin(), depths.end(), least_.begin() + leaves_);
  deepest_.assign(least_.size(), 0);
  for (std::uint32_t edge = 0; edge < targets_.size(); ++edge)
    deepest_[leaves_ + edge] = tree.depth(targets_[edge]);
  for (std::uint32_t node = leaves_; node-- > 1;) {
    least_[node] = std::min(least_[2 * node], least_[2 * node + 1]);
    deepest_[node] = std::max(deepest_[2 * node], deepest_[2 * node + 1]);
  }
}

std::span<const BlockId> IteratedFrontier::of(std::span<const BlockId> blocks, std::uint32_t least_depth) {
  least_depth_ = least_depth;
  frontier_.clear();
  for (const BlockId block : blocks) search(block);
  for (std::size_t i = 0; i < frontier_.size(); ++i) search(frontier_[i]);

  for (const BlockId block : frontier_) in_frontier_[block] = false;
  for (; !undo_.empty(); undo_.pop_back()) least_[undo_.back().first] = undo_.back().second;
  return frontier_;
}

void IteratedFrontier::search(BlockId block) {
  const std::uint32_t depth = dominators_.tree().depth(block);
  std::uint32_t low = leaves_ + first_edge_[preorder_.position(block)];
  std::uint32_t high = leaves_ + first_edge_[preorder_.subtree_end(block)];
  for (; low < high; low /= 2, high /= 2) {
    if (low % 2 == 1) take_edges_below(low++, depth);
    if (high % 2 == 1) take_edges_below(--high, depth);
  }
}

// Takes the edges out of the tree, so that one query meets each once. Nodes above `node` may be left too low,
// which a later visit mends.
void IteratedFrontier::take_edges_below(std::uint32_t node, std::uint32_t depth) {
  for (std::uint32_t at = node; least_[node] <= depth;) {
    std::uint32_t least = kNone;
    const bool is_wanted = deepest_[at] >= least_depth_;
    if (is_wanted && at < leaves_) {
      least = std::min(least_[2 * at], least_[2 * at + 1]);
      if (least <= depth) {
        at = 2 * at + (least_[2 * at] <= depth ? 0 : 1);
        continue;
      }
    } else if (is_wanted && !in_frontier_[targets_[at - leaves_]]) {
      in_frontier_[frontier_.emplace_back(targets_[at - leaves_])] = true;
    }
    undo_.emplace_back(at, std::exchange(least_[at], least));
    at /= 2;
  }
}

}  // namespace reloop::ir
