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
  visits_.resize_for_overwrite(graph.size());
  next_.resize_for_overwrite(graph.size());
  next_[0] = 0;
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
      // The first successor stands apart, so that only a switch enters the loop, which is hard to predict.
      const bool has_several = successors.size() > 1;
      const bool is_first_new = !reaches(successors[0]);
      pending_.push_back_if(has_several && is_first_new, {successors[0], place});
      for (std::size_t i = 1; i + 1 < successors.size(); ++i) pending_.push_back({successors[i], place});
      visit = {successors.back(), place};
    }
  }

  visits_.truncate(count);
  nodes_.resize_for_overwrite(count);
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
