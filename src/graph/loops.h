// The loop forest of any graph (Sreedhar, Gao and Lee, "Identifying loops using DJ graphs", 1996).
//
// A natural loop has one header, which dominates it. An irreducible loop has several headers: siblings in the
// dominator tree that reach each other. A header of an irreducible loop may also head a natural loop, which
// is then a child of it. O(E log N) at worst.
#pragma once

#include "graph/dominators.h"

namespace reloop::graph {

using LoopId = std::uint32_t;

class LoopForest {
 public:
  // Stands for the whole function: the parent of the outermost loops, and the loop of nodes in none.
  static constexpr LoopId kRoot = 0;

  void compute(const Digraph& graph, const Order& order, const Dominators& dominators);

  // Loops are numbered 1 .. size() - 1, each before the loop around it.
  [[nodiscard]] std::uint32_t size() const { return headers_.size(); }
  // The innermost loop that holds a reached node.
  [[nodiscard]] LoopId loop_of(Node node) const { return loop_of_[node]; }
  [[nodiscard]] LoopId parent(LoopId loop) const { return tree_.parent(loop); }
  // 0 for kRoot, 1 for an outermost loop.
  [[nodiscard]] std::uint32_t depth(LoopId loop) const { return tree_.depth(loop); }
  [[nodiscard]] bool contains(LoopId loop, Node node) const { return tree_.contains(loop, loop_of(node)); }
  [[nodiscard]] const Ancestry& tree() const { return tree_; }

  // In reverse postorder. Every edge from outside the loop goes to one of them.
  [[nodiscard]] std::span<const Node> headers(LoopId loop) const { return headers_.successors(loop); }
  [[nodiscard]] bool is_natural(LoopId loop) const { return headers(loop).size() == 1; }
  [[nodiscard]] bool heads_natural_loop(Node node) const {
    return is_natural(loop_of(node)) && headers(loop_of(node)).front() == node;
  }

 private:
  void add_loop(std::span<const Node> headers);
  void absorb(Node node, LoopId loop);
  LoopId outermost(LoopId loop);

  Digraph headers_;
  std::vector<LoopId> loop_of_;
  Ancestry tree_;

  Predecessors predecessors_;
  std::vector<LoopId> parent_;
  std::vector<LoopId> merged_into_;  // union-find: leads to the outermost loop found so far
  std::vector<Node> pending_;
};

}  // namespace reloop::graph
