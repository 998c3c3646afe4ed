#include "structure/layout.h"

namespace reloop::structure {

void Layout::number(const FlowGraph& flow, const graph::Order& order) {
  vertices_.resize_for_overwrite(order.size() + 1);
  listed_targets_.resize_for_overwrite(flow.edges().size());
  vertices_[kOutside] = {};
  arrivals_.assign(rows());
  // A vertex reads its count before any back edge adds to it. A listed edge counts as two.
  const auto follow = [&](Edge edge, std::uint32_t arrivals) {
    const VertexId to = vertex_of(order, flow.target(edge));
    arrivals_[to] += arrivals;
    return to;
  };
  const IdSpan<Node> nodes = live_nodes(order);
  for (const VertexId at : vertices()) {
    const Node node = nodes[at - kEntry];
    const Terminator terminator = flow[node].terminator;
    const IdRange<Edge> edges = flow.edges_of(node);
    Vertex& vertex = vertices_[at];
    vertex = {.node = node,
              .first_edge = edges[0],
              .listed = terminator == Terminator::Switch ? edges : flow.handlers_of(node),
              .terminator = terminator,
              .has_one_arrival = arrivals_[at] == 1};
    // A Switch that became a Goto still has its old edges, all to one node, and only the first counts.
    if (terminator == Terminator::Goto || terminator == Terminator::If) {
      const std::uint32_t further = terminator == Terminator::If ? 1 : 0;
      vertex.to = {follow(edges[0], 1), follow(edges[further], further)};
    }
    for (const Edge edge : vertex.listed) listed_targets_[edge] = follow(edge, 2);
  }
}

}  // namespace reloop::structure
