#include "graph/order.h"

#include <utility>

#include "support/tuning.h"

namespace reloop::graph {

// A depth-first search, which follows a node's edges from the last to the first.
//
// Reverse postorder has each node before its subtrees in the search, and those from the last searched to the
// first. So a node goes into a linked list just after the one that found it, and the search never has to come
// back to finish a node.
RELOOP_FLATTEN void Order::compute(const Digraph& graph, Node entry) {
  constexpr std::uint32_t kVisited = 0;
  rank_.assign(graph.size(), kNone);
  next_.resize_for_overwrite(graph.size());
  next_[entry] = entry;
  pending_.resize_for_overwrite(graph.targets.size() + 1);  // No edge waits twice.
  pending_[0] = entry;
  finder_.resize_for_overwrite(graph.size());
  finder_[entry] = entry;
  std::uint32_t count = 0;

  for (std::size_t waiting = 1; waiting > 0;) {
    Node node = pending_[--waiting];
    Node parent = finder_[node];
    while (!reaches(node)) {
      ++count;
      rank_[node] = kVisited;
      next_[node] = std::exchange(next_[parent], node);

      const auto successors = graph.successors(node);
      if (successors.empty()) break;
      // The first successor stands apart, so that only a switch enters the loop, which is hard to predict.
      const bool has_several = successors.size() > 1;
      const bool is_first_new = !reaches(successors[0]);
      pending_[waiting] = successors[0];
      finder_[successors[0]] = node;
      waiting += has_several && is_first_new ? 1 : 0;
      for (std::size_t i = 1; i + 1 < successors.size(); ++i) {
        pending_[waiting++] = successors[i];
        finder_[successors[i]] = node;
      }
      parent = std::exchange(node, successors.back());
    }
  }

  nodes_.resize_for_overwrite(count);
  for (std::uint32_t position = 0, node = entry; position < count; ++position, node = next_[node]) {
    nodes_[position] = node;
    rank_[node] = position;
  }
}

void Order::add_sink() {
  nodes_.push_back(size_of(rank_));
  rank_.push_back(size() - 1);
}

void Order::rearrange(std::span<const Node> nodes) {
  std::uint32_t rank = 0;
  for (const Node node : nodes) {
    nodes_[rank] = node;
    rank_[node] = rank++;
  }
}

void find_predecessors(const Digraph& graph, const Order& order, Predecessors& predecessors) {
  predecessors.fill(graph.size(), [&](const auto& add) {
    for (const Node from : order.nodes()) {
      for (const Node to : graph.successors(from)) add(to, from);
    }
  });
}

}  // namespace reloop::graph
