#include "graph/siblings.h"

#include <algorithm>

#include "graph/components.h"

namespace reloop::graph {

Digraph find_sibling_cycles(const Digraph& graph, const Order& order, const Dominators& dominators) {
  Predecessors predecessors;
  find_predecessors(graph, order, predecessors);
  Digraph lifted;  // reversed, which leaves the components as they are
  for (Node to = 0; to < graph.size(); ++to) {
    lifted.add_node();
    for (const Node from : predecessors[to]) {
      const Node sibling = lift_edge(dominators, from, to);
      if (sibling != kNone && sibling != to) lifted.add_edge(sibling);
    }
  }

  const Digraph members = find_components(lifted).members;
  Digraph cycles;
  for (std::uint32_t component = 0; component < members.size(); ++component) {
    const auto nodes = members.successors(component);
    if (nodes.size() < 2) continue;
    cycles.add_node();
    for (const Node node : nodes) cycles.add_edge(node);
    std::sort(cycles.targets.end() - size_of(nodes), cycles.targets.end(),
              [&](Node a, Node b) { return order.position(a) < order.position(b); });
  }
  return cycles;
}

}  // namespace reloop::graph
