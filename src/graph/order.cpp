#include "graph/order.h"

#include <utility>

#include "support/tuning.h"

namespace reloop::graph {

// Reverse postorder has each node before its subtrees in the search, and those from the last searched to the
// first. So a node goes into a list just after the one that found it, and the search never has to come back
// to finish a node.
RELOOP_FLATTEN void Order::compute(const Digraph& graph, Node entry) {
  rank_.assign(graph.size(), kNone);
  Node* const next = rank_.data();  // until the list is complete
  const std::uint32_t* const first_edge = graph.first_edge.data();
  const Node* const targets = graph.targets.data();
  Edge* const bottom = stack_.take(graph.targets.size() + 1);
  Edge* top = bottom;
  next[entry] = entry;
  for (Edge edge{entry, entry};;) {
    const Node from = edge.to;
    const std::uint32_t first = first_edge[from];
    const std::uint32_t end = first_edge[from + 1];
    if (first != end) {
      const auto push = [&](Node to, bool counts) {
        *top = {from, to};
        top += static_cast<int>(counts & (next[to] == kNone));
      };
      push(targets[first], first + 1 != end);
      for (std::uint32_t i = first + 2; i < end; ++i) push(targets[i - 1], true);
      edge = {from, targets[end - 1]};
    }
    while (next[edge.to] != kNone) {
      if (top == bottom) return number(entry);
      edge = *--top;
    }
    next[edge.to] = std::exchange(next[edge.from], edge.to);
  }
}

// Turns the circular list in rank_ into positions.
void Order::number(Node entry) {
  Node* const nodes = nodes_.take(rank_.size());
  std::uint32_t count = 0;
  Node node = entry;
  do {
    nodes[count] = node;
    node = std::exchange(rank_[node], count++);
  } while (node != entry);
  nodes_.take(count);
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
