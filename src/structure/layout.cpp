#include "structure/layout.h"

namespace reloop::structure {

void Layout::number(const FlowGraph& flow, const graph::Order& order) {
  vertices_.resize_for_overwrite(order.size() + 1);
  targets_.resize_for_overwrite(flow.edges().size());
  forward_edges_.resize_for_overwrite(flow.edges().size());
  back_edges_.clear();
  vertices_[kOutside] = {};
  std::size_t forward_count = 0;
  const IdSpan<Node> nodes = live_nodes(order);
  for (const Position at : positions()) {
    const Node node = nodes[at - kEntry];
    IdRange<Edge> edges = flow.edges_of(node);
    // A Switch that became a Goto still has its old edges, all to one node, and only the first counts.
    if (flow[node].sets_label) edges = {edges[0], edges[1]};
    vertices_[at] = {.node = node, .first_edge = edges[0], .terminator = flow[node].terminator};
    for (const Edge edge : edges) {
      const Position to = position_of(order, flow.target(edge));
      targets_[edge] = to;
      if (to > at) {
        forward_edges_[forward_count++] = {at, to};
      } else {
        back_edges_.push_back({at, to});
      }
    }
  }
  forward_edges_.truncate(forward_count);
}

}  // namespace reloop::structure
