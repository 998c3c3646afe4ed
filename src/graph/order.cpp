#include "graph/order.h"

#include <algorithm>

#include "support/tuning.h"

namespace reloop::graph {

// The search follows a node's edges from the last to the first. What it finishes first comes last in the
// order.
RELOOP_FLATTEN void Order::compute(const Digraph& graph, Node entry) {
  constexpr std::uint32_t kEntered = 0;
  rank_.assign(graph.size(), kNone);
  nodes_.clear();
  nodes_.reserve(graph.size());
  visits_.clear();
  visits_.reserve(graph.size());
  const auto enter = [&](Node node, std::uint32_t parent) {
    rank_[node] = kEntered;
    visits_.push_back({node, parent});
    return Frame{size_of(visits_) - 1, graph.first_edge[node], graph.first_edge[node + 1]};
  };

  Frame current = enter(entry, 0);
  while (true) {
    while (current.end_edge != current.first_edge) {
      const Node next = graph.targets[--current.end_edge];
      if (reaches(next)) continue;
      path_.push_back(current);
      current = enter(next, current.visit);
    }
    nodes_.push_back(visits_[current.visit].node);
    if (path_.empty()) break;
    current = path_.pop_back();
  }
  std::reverse(nodes_.begin(), nodes_.end());
  for (std::uint32_t position = 0; position < size(); ++position) rank_[nodes_[position]] = position;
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
