#include "graph/order.h"

#include <utility>

#include "support/tuning.h"

namespace reloop::graph {

// Reverse postorder has each node before its subtrees in the search, and those from the last searched to the
// first. So a node goes into a list just after the one that found it, and the search never has to come back
// to finish a node.
RELOOP_FLATTEN void Order::compute(const Digraph& graph, Node entry) {
  rank_.assign(graph.size(), kNone);
  std::uint32_t* const rank = rank_.data();
  const std::uint32_t* const first_edge = graph.first_edge.data();
  const Node* const targets = graph.targets.data();
  Visit* const visits = visits_.take(graph.size());
  std::uint32_t* const next = next_.take(graph.size());
  Visit* const bottom = pending_.take(graph.targets.size() + 1);
  Visit* top = bottom;
  Visit visit{entry, 0};
  next[0] = 0;
  for (std::uint32_t at = 0;; ++at) {
    visits[at] = visit;
    rank[visit.node] = 0;
    next[at] = next[visit.parent];
    next[visit.parent] = at;
    const std::uint32_t first = first_edge[visit.node];
    const std::uint32_t end = first_edge[visit.node + 1];
    if (first != end) {
      const auto push = [&](Node to, bool counts) {
        *top = {to, at};
        top += static_cast<int>(counts & (rank[to] == kNone));
      };
      push(targets[first], first + 1 != end);
      for (std::uint32_t i = first + 2; i < end; ++i) push(targets[i - 1], true);
      visit = {targets[end - 1], at};
    }
    for (; rank[visit.node] != kNone; visit = *--top) {
      if (top == bottom) return follow_list(at + 1);
    }
  }
}

void Order::follow_list(std::uint32_t count) {
  const Visit* const visits = visits_.take(count);
  Node* const nodes = nodes_.take(count);
  for (std::uint32_t position = 0, at = 0; position < count; ++position, at = next_[at])
    rank_[nodes[position] = visits[at].node] = position;
}

void Order::rearrange(std::span<const Node> nodes) {
  std::uint32_t rank = 0;
  for (const Node node : nodes) {
    nodes_[rank] = node;
    rank_[node] = rank++;
  }
}

void find_predecessors(const Digraph& graph, const Order& order, Predecessors& predecessors) {
  // Where every node is reached, the counting needs no loop within a loop.
  bool is_counting = order.size() == graph.size();
  predecessors.fill(graph.size(), [&](const auto& add) {
    if (std::exchange(is_counting, false)) {
      for (const Node to : graph.targets) add(to, kNone);
      return;
    }
    for (const Node from : order.nodes()) {
      for (const Node to : graph.successors(from)) add(to, from);
    }
  });
}

}  // namespace reloop::graph
