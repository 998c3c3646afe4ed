#include "graph/siblings.h"

#include <algorithm>

#include "graph/components.h"

namespace reloop::graph {

// Every such cycle has a retreating edge, so only siblings that lead to the target of one are lifted.
Digraph find_sibling_cycles(const Digraph& graph, const Order& order, const Dominators& dominators,
                            const Predecessors& predecessors) {
  std::vector<Node> nodes;
  std::vector<std::uint32_t> number(graph.size(), kNone);
  const auto number_of = [&](Node node) {
    if (number[node] == kNone) {
      number[node] = size_of(nodes);
      nodes.push_back(node);
    }
    return number[node];
  };
  for (Node to = 0; to < graph.size(); ++to) {
    const auto sources = predecessors[to];
    for (auto from = sources.rbegin(); from != sources.rend() && order.retreats(*from, to); ++from) {
      if (number[to] == kNone && !dominators.dominates(to, *from)) number_of(to);
    }
  }
  Digraph lifted;  // reversed, which leaves the components as they are
  while (lifted.size() < nodes.size()) {
    const Node to = nodes[lifted.add_node()];
    for (const Node from : predecessors[to]) {
      const Node sibling = lift_edge(dominators, from, to);
      if (sibling != kNone && sibling != to) lifted.add_edge(number_of(sibling));
    }
  }

  const Digraph members = find_components(lifted).members;
  Digraph cycles;
  for (std::uint32_t component = 0; component < members.size(); ++component) {
    const auto cycle = members.successors(component);
    if (cycle.size() < 2) continue;
    cycles.add_node();
    for (const std::uint32_t member : cycle) cycles.add_edge(order.position(nodes[member]));
    std::sort(cycles.targets.end() - size_of(cycle), cycles.targets.end());
  }
  for (Node& position : cycles.targets) position = order.nodes()[position];
  return cycles;
}

}  // namespace reloop::graph
