#include "structure/layout.h"

namespace reloop::structure {

void Layout::number(const FlowGraph& flow, const graph::Order& order) {
  vertices_.clear();
  vertices_.reserve(order.size() + 1);
  vertices_.add({});  // kOutside
  for (const Node node : live_nodes(order)) {
    IdRange<Edge> edges = flow.edges_of(node);
    // A Switch that became a Goto still has its old edges, all to one node, and only the first counts.
    if (flow[node].sets_label) edges = {edges[0], edges[1]};
    vertices_.add({node, edges});
  }
  targets_.resize(flow.edges().size());
  for (const Edge edge : flow.edges()) targets_[edge] = position_of(order, flow.target(edge));
}

}  // namespace reloop::structure
