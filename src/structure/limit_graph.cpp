#include "structure/limit_graph.h"

#include "graph/frequency.h"
#include "graph/siblings.h"

namespace reloop::structure {

LimitGraphs::LimitGraphs(const FlowGraph& flow, const graph::Order& order)
    : flow_(flow),
      order_(order),
      headed_(flow.nodes().size()),
      sizes_(flow.nodes().size()),
      in_body_(flow.nodes().size()) {
  dominators_.compute(flow.topology(), order);
  forest_.compute(flow.topology(), order, dominators_);
  for (graph::LoopId loop = forest_.size(); loop-- > 1;) {
    if (forest_.is_natural(loop)) continue;
    irreducible_.push_back(loop);
    Member member = 0;
    for (const Node header : IdSpan<Node>(forest_.headers(loop))) headed_[header] = {loop, member++};
  }
  incoming_.fill(flow.nodes().size(), [&](const auto& add) {
    for (const Edge edge : flow.edges()) {
      if (order.reaches(flow[edge].source)) add(flow.target(edge), edge);
    }
  });
  measure_members();
}

void LimitGraphs::estimate_frequencies(bool is_rough) {
  std::vector<bool> traps(flow_.nodes().size());
  for (const Node node : flow_.nodes()) traps[node] = flow_[node].terminator == Terminator::Unreachable;
  frequencies_.reserve(flow_.edges().size());
  for (const Edge edge : flow_.edges()) frequencies_.push_back(flow_[edge].weight);
  graph::estimate_probabilities(flow_.topology(), order_, forest_, traps, frequencies_);
  const std::vector<float> of_nodes =
      graph::estimate_frequencies(flow_.topology(), order_, forest_, frequencies_, is_rough);
  for (const Edge edge : flow_.edges()) frequencies_[edge] *= of_nodes[flow_[edge].source];
}

// Each node counts towards its innermost loop, and each loop towards the one around it.
void LimitGraphs::measure_members() {
  constexpr std::uint64_t kBytesPerEdge = 3;
  const graph::Ancestry& tree = dominators_.tree();
  std::vector<MemberSize> totals(forest_.size());
  const auto count = [&](graph::LoopId loop, Node node, MemberSize size) {
    totals[loop] += size;
    if (forest_.headers(loop).size() > 1)
      sizes_[Node{tree.ancestor_at(node, tree.depth(first_header(loop)))}] += size;
  };
  for (const Node node : live_nodes(order_))
    count(forest_.loop_of(node), node, {flow_[node].cost + kBytesPerEdge * flow_.edges_of(node).size(), 1});
  for (graph::LoopId loop = 1; loop < forest_.size(); ++loop)
    count(forest_.parent(loop), first_header(loop), totals[loop]);
}

LimitGraph LimitGraphs::of(graph::LoopId loop) const {
  LimitGraph limit;
  limit.headers = IdSpan<Node>(forest_.headers(loop));
  limit.sizes.reserve(limit.headers.size());
  limit.links.reserve(3 * limit.headers.size());
  for (Member to = 0; to < limit.headers.size(); ++to) {
    limit.sizes.push_back(sizes_[limit.headers[to]]);
    for (const Edge edge : incoming_[limit.headers[to]])
      limit.links.push_back(
          {flow_[edge].source, edge, kNone, to, frequencies_.empty() ? 1 : frequencies_[edge]});
  }
  for (Link& link : limit.links) link.from = member_holding(link.source, loop);
  return limit;
}

// The member of `loop` whose header dominates `source`, or kNone.
Member LimitGraphs::member_holding(Node source, graph::LoopId loop) const {
  const Node sibling{graph::lift_edge(dominators_, source, first_header(loop))};
  return sibling != kNoNode && headed_[sibling].loop == loop ? headed_[sibling].member : kNone;
}

std::vector<Node> LimitGraphs::body(Node header, std::span<const Node> latches) {
  std::vector<Node> nodes;
  const auto add = [&](Node node) {
    if (!in_body_[node]) nodes.push_back(node);
    in_body_[node] = true;
  };
  add(header);
  for (const Node latch : latches) add(latch);
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    for (const Edge edge : incoming_[nodes[i]]) add(flow_[edge].source);
  }
  for (const Node node : nodes) in_body_[node] = false;
  return nodes;
}

}  // namespace reloop::structure
