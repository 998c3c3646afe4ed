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
  visits_.resize(graph.size());
  next_.assign(graph.size(), 0);
  std::uint32_t count = 0;

  pending_.push_back({entry, 0});
  while (!pending_.empty()) {
    Visit visit = pending_.pop_back();
    while (!reaches(visit.node)) {
      const std::uint32_t place = count++;
      rank_[visit.node] = kVisited;
      visits_[place] = visit;
      next_[place] = std::exchange(next_[visit.parent], place);

      const auto successors = graph.successors(visit.node);
      if (successors.empty()) break;
      for (const Node later : successors.first(successors.size() - 1)) pending_.push_back({later, place});
      visit = {successors.back(), place};
    }
  }

  visits_.truncate(count);
  nodes_.resize(count);
  for (std::uint32_t position = 0, place = 0; position < count; ++position, place = next_[place]) {
    nodes_[position] = visits_[place].node;
    rank_[nodes_[position]] = position;
  }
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
