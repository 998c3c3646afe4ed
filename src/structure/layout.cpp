#include "structure/layout.h"

namespace reloop::structure {

// Goes backwards, so that a vertex is there before the edges into it are counted.
void Layout::number(const FlowGraph& flow, const graph::Order& order) {
  last_ = order.size();
  Vertex* const vertices = vertices_.take(last_ + 1);
  Position* const cases = cases_.take(flow.edges.size());
  vertices[kOutside] = {};
  // A node without edges reads some other edge, and drops it.
  const Node lone = flow.entry;
  const Node* const targets = flow.edges.empty() ? &lone : flow.graph.targets.data();
  const Node* const nodes = order.nodes().data();
  const graph::Order::Positions positions = order.positions();
  std::uint32_t case_count = 0;
  for (Position at = last_; at != kOutside; --at) {
    const Node node = nodes[at - 1];
    const FlowNode& source = flow.nodes[node];
    const std::uint32_t edge = flow.first_edge(node);
    const Terminator terminator = source.terminator;
    Vertex& vertex = vertices[at];
    vertex.node = node;
    vertex.block = source.block;
    vertex.first_edge = edge;
    vertex.terminator = terminator;
    vertex.negate_cost = source.negate_cost;
    vertex.heads_loop = vertex.after_loop = false;
    vertex.parent = kOutside;
    vertex.arrivals = 0;
    if (terminator == Terminator::Switch) {
      vertex.to[0] = case_count;
      for (const Node target : flow.graph.successors(node)) {
        const Position to = cases[case_count++] = positions[target] + 1;
        vertices[only_if(to > at, to)].arrivals = 2;
      }
      vertex.to[1] = case_count;
      continue;
    }
    const auto follow = [&](bool exists, std::uint32_t along) {
      const Position to = only_if(exists, positions[targets[only_if(exists, along)]] + 1);
      ++vertices[only_if(to > at, to)].arrivals;
      return to;
    };
    vertex.to[0] = follow(terminator < Terminator::Switch, edge);
    vertex.to[1] = follow(terminator == Terminator::If, edge + 1);
  }
}

}  // namespace reloop::structure
