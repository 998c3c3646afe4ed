#include "structure/limit_graph.h"

#include "graph/frequency.h"
#include "graph/siblings.h"

namespace reloop::structure {

LimitGraphs::LimitGraphs(const Stages& stages) : stages_(stages) {
  const FlowGraph& flow = stages.flow;
  const std::uint32_t count = flow.graph.size();
  headed_.resize(count);
  in_body_.resize(count);
  for (graph::LoopId loop = stages.loops.size(); loop-- > 1;) {
    if (stages.loops.is_natural(loop)) continue;
    irreducible_.push_back(loop);
    Member member = 0;
    for (const Node header : stages.loops.headers(loop)) headed_[header] = {loop, member++};
  }
  incoming_.fill(count, [&](const auto& add) {
    for (std::uint32_t edge = 0; edge < flow.edges.size(); ++edge) {
      if (stages.order.reaches(flow.edges[edge].source)) add(flow.graph.targets[edge], edge);
    }
  });
  measure_members();
}

void LimitGraphs::estimate_frequencies(bool is_rough) {
  const FlowGraph& flow = stages_.flow;
  std::vector<bool> traps(flow.nodes.size());
  for (Node node = 0; node < traps.size(); ++node)
    traps[node] = flow.nodes[node].terminator == Terminator::Unreachable;
  frequencies_.reserve(flow.edges.size());
  for (const FlowEdge& edge : flow.edges) frequencies_.push_back(edge.weight);
  graph::estimate_probabilities(flow.graph, stages_.order, stages_.loops, traps, frequencies_);
  const std::vector<float> of_nodes =
      graph::estimate_frequencies(flow.graph, stages_.order, stages_.loops, frequencies_, is_rough);
  for (std::uint32_t edge = 0; edge < frequencies_.size(); ++edge)
    frequencies_[edge] *= of_nodes[flow.edges[edge].source];
}

// Each node counts towards its innermost loop, and each loop towards the one around it.
void LimitGraphs::measure_members() {
  constexpr std::uint64_t kBytesPerEdge = 3;
  const graph::LoopForest& loops = stages_.loops;
  const graph::Ancestry& tree = stages_.dominators.tree();
  sizes_.resize(stages_.flow.graph.size());
  std::vector<MemberSize> totals(loops.size());
  const auto count = [&](graph::LoopId loop, Node node, MemberSize size) {
    const auto add_to = [&](MemberSize& sum) { sum.cost += size.cost, sum.nodes += size.nodes; };
    add_to(totals[loop]);
    if (loops.headers(loop).size() > 1)
      add_to(sizes_[tree.ancestor_at(node, tree.depth(loops.headers(loop)[0]))]);
  };
  for (const Node node : stages_.order.nodes()) {
    const std::uint64_t branches = kBytesPerEdge * stages_.flow.graph.successors(node).size();
    count(loops.loop_of(node), node, {stages_.flow.nodes[node].cost + branches, 1});
  }
  for (graph::LoopId loop = 1; loop < loops.size(); ++loop) {
    count(loops.parent(loop), loops.headers(loop)[0], totals[loop]);
  }
}

LimitGraph LimitGraphs::of(graph::LoopId loop) const {
  LimitGraph limit;
  limit.headers = stages_.loops.headers(loop);
  limit.sizes.reserve(limit.headers.size());
  limit.links.reserve(3 * limit.headers.size());
  for (Member to = 0; to < limit.headers.size(); ++to) {
    limit.sizes.push_back(sizes_[limit.headers[to]]);
    for (const std::uint32_t edge : incoming_[limit.headers[to]])
      limit.links.push_back({kNone, edge, kNone, to, 1});
  }
  // In a huge loop each of these reads misses the cache. Without a branch between them, they overlap.
  for (Link& link : limit.links) link.source = stages_.flow.edges[link.edge].source;
  if (!frequencies_.empty()) {
    for (Link& link : limit.links) link.frequency = frequencies_[link.edge];
  }
  for (Link& link : limit.links)
    link.from = graph::lift_edge(stages_.dominators, link.source, limit.headers[link.to]);
  for (Link& link : limit.links) {
    if (link.from != kNone) link.from = headed_[link.from].loop == loop ? headed_[link.from].member : kNone;
  }
  return limit;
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
    for (const std::uint32_t edge : incoming_[nodes[i]]) add(stages_.flow.edges[edge].source);
  }
  for (const Node node : nodes) in_body_[node] = false;
  return nodes;
}

}  // namespace reloop::structure
