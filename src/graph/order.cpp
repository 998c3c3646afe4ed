#include "graph/order.h"

#include <utility>

#include "support/tuning.h"

namespace reloop::graph {

RELOOP_FLATTEN void Order::compute(const Digraph& graph, Node entry) {
  const std::uint32_t count = graph.size();
  nodes_.resize(count);
  rank_.assign(count, kNone);
  if (stack_.size() < count) stack_.resize(count);

  std::uint32_t first = count;
  const Node* const targets = graph.targets.data();
  Frame* const bottom = stack_.data();
  Frame* above = bottom;
  Frame top{entry, graph.first_edge[entry + 1]};
  rank_[entry] = 0;
  while (true) {
    // The successor that is searched last finishes last, and so comes first.
    if (top.edge > graph.first_edge[top.node]) {
      const Node next = targets[--top.edge];
      if (rank_[next] != kNone) continue;
      rank_[next] = 0;
      *above++ = top;
      top = {next, graph.first_edge[next + 1]};
    } else {
      nodes_[--first] = top.node;
      rank_[top.node] = first;
      if (above == bottom) break;
      top = *--above;
    }
  }
  first_ = first;
}

void Order::rearrange(std::span<const Node> nodes) {
  std::uint32_t rank = first_;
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
