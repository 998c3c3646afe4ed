// Reverse postorder of the nodes that an entry reaches.
#pragma once

#include "graph/digraph.h"
#include "support/buckets.h"
#include "support/list.h"

namespace reloop::graph {

class Order {
 public:
  // Where the graph leaves a choice, a node's first successor comes first.
  void compute(const Digraph& graph, Node entry);

  // Puts last a node that was since added to the graph, which is reached and has no successors.
  void add_sink();

  // Takes another order of the same nodes, with the same retreating edges.
  void rearrange(std::span<const Node> nodes);

  [[nodiscard]] std::span<const Node> nodes() const { return {nodes_.data(), size()}; }
  [[nodiscard]] std::uint32_t size() const { return size_of(nodes_); }
  [[nodiscard]] Node entry() const { return nodes_[0]; }
  [[nodiscard]] bool reaches(Node node) const { return rank_[node] != kNone; }

  // The place of a reached node in `nodes()`.
  [[nodiscard]] std::uint32_t position(Node node) const { return rank_[node]; }

  // Whether an edge between reached nodes goes against the order. Every cycle has such an edge.
  [[nodiscard]] bool retreats(Node from, Node to) const { return rank_[to] <= rank_[from]; }

 private:
  List<Node> nodes_;
  List<std::uint32_t> rank_;  // the index in nodes_
  List<Node> next_;           // links the nodes in reverse postorder
  List<Node> pending_;
  List<Node> finder_;  // of each pending node, the last that found it
};

// For each node, the source of every edge into it from a reached node, in reverse postorder.
using Predecessors = Buckets<Node>;
void find_predecessors(const Digraph& graph, const Order& order, Predecessors& predecessors);

}  // namespace reloop::graph
