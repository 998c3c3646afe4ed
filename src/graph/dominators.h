// The dominator tree of the reached nodes. O(E log N) at worst.
#pragma once

#include <utility>

#include "graph/ancestry.h"
#include "graph/order.h"

namespace reloop::graph {

class Dominators {
 public:
  void compute(const Digraph& graph, const Order& order);

  // kNone for the entry.
  [[nodiscard]] Node immediate(Node node) const { return tree_.parent(node); }
  // A node dominates itself. O(log n).
  [[nodiscard]] bool dominates(Node above, Node node) const { return tree_.contains(above, node); }
  [[nodiscard]] const Ancestry& tree() const { return tree_; }

  [[nodiscard]] bool has_cycles() const { return has_cycles_; }
  // Whether every loop has a single entry.
  [[nodiscard]] bool reducible() const { return reducible_; }

 private:
  bool run_pass(const Digraph& graph, const Order& order);

  Ancestry tree_;
  std::vector<Node> candidate_;
  std::vector<std::pair<Node, Node>> raised_;  // a node, and where its dominator lies at the lowest
  bool has_cycles_ = false;
  bool reducible_ = true;
};

// The dominator tree in preorder, children in reverse postorder. A subtree is a run of this order, so a walk
// of the tree is a plain loop, and `dominates` is O(1).
class DominatorPreorder {
 public:
  void compute(const Digraph& graph, const Order& order, const Dominators& dominators);

  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  [[nodiscard]] std::uint32_t position(Node node) const { return spans_[node].first; }
  // The position after the last node that `node` dominates.
  [[nodiscard]] std::uint32_t subtree_end(Node node) const { return spans_[node].end; }
  [[nodiscard]] bool dominates(Node above, Node node) const {
    return position(above) <= position(node) && position(node) < subtree_end(above);
  }

 private:
  struct Span {
    std::uint32_t first;
    std::uint32_t end;
  };

  std::vector<Node> nodes_;
  std::vector<Span> spans_;
};

}  // namespace reloop::graph
