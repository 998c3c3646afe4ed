#include "structure/dead_ends.h"

#include <algorithm>
#include <utility>

namespace reloop::structure {
namespace {

constexpr std::int64_t kBranchBytes = 2;

}  // namespace

// The bytes that copying adds. One of the jumps falls through anyway, so a copy saves nothing there.
std::int64_t DeadEnds::Arrivals::growth(std::int64_t cost) const {
  const std::int64_t copies = std::int64_t{jumps} + conditional - (has_table ? 0 : 1);
  return copies * cost + conditional - kBranchBytes * (std::max(jumps, 1U) - 1);
}

// The edges to dead ends that cost no more than `most_cost`.
std::span<const std::uint32_t> DeadEnds::find_edges(const FlowGraph& flow, std::uint32_t most_cost) {
  std::uint8_t* const is_cheap = is_cheap_.take(flow.nodes.size());
  std::uint32_t cheap = 0;
  for (std::uint8_t* flag = is_cheap; const FlowNode& node : flow.nodes)
    cheap += * flag++ =
        static_cast<std::uint8_t>((node.terminator >= Terminator::Return) & (node.cost <= most_cost));
  if (cheap == 0) return {};

  const std::span<const Node> targets = flow.graph.targets;
  std::uint32_t* const edges = edges_.take(targets.size());
  std::size_t count = 0;
  for (std::uint32_t edge = 0; edge < targets.size(); ++edge) {
    edges[count] = edge;
    count += is_cheap[targets[edge]];
  }
  return {edges, count};
}

bool DeadEnds::split(FlowGraph& flow, const graph::Order& order, const EngineOptions& options) {
  const auto budget = static_cast<std::int64_t>(flow.share_of_cost(order.nodes(), options.dead_end_budget));
  const auto edges =
      find_edges(flow, static_cast<std::uint32_t>(std::min<std::int64_t>(budget + kBranchBytes, kNone)));
  std::vector<Node>& targets = flow.graph.targets;
  Arrivals* const arrivals = arrivals_.take(flow.nodes.size());
  for (const std::uint32_t edge : edges) arrivals[targets[edge]] = {};
  for (const std::uint32_t edge : edges) {
    const FlowEdge& along = flow.edges[edge];
    if (!order.reaches(along.source)) continue;
    const Terminator terminator = flow.nodes[along.source].terminator;
    const bool is_conditional = (terminator == Terminator::If) & (along.code == kNone);
    Arrivals& into = arrivals[targets[edge]];
    into.has_table |= terminator == Terminator::Switch;
    into.conditional += static_cast<std::uint32_t>(is_conditional);
    into.jumps += static_cast<std::uint32_t>((terminator != Terminator::Switch) & !is_conditional);
  }
  for (const std::uint32_t edge : edges) {
    const Node source = flow.edges[edge].source;
    const Node dead_end = targets[edge];
    Arrivals& into = arrivals[dead_end];
    if (into.growth(flow.nodes[dead_end].cost) > budget) continue;
    if (!order.reaches(source) || flow.nodes[source].terminator == Terminator::Switch) continue;
    const bool needs_copy = std::exchange(into.is_taken, true) || into.has_table;
    if (needs_copy && flow.copied_blocks < options.max_copied_blocks) targets[edge] = flow.add_copy(dead_end);
  }
  return flow.copied_blocks != 0;
}

}  // namespace reloop::structure
