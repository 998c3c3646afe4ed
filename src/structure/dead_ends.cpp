#include "structure/dead_ends.h"

#include <algorithm>
#include <utility>

namespace reloop::structure {
namespace {

constexpr std::int64_t kBranchBytes = 2;

struct Arrivals {
  std::int64_t jumps = 0;        // edges that would end in a br, unless they fall through
  std::int64_t conditional = 0;  // edges that would be a br_if; a copy needs an if and an end, one byte more
  bool keeps_original = false;   // a br_table cannot hold a copy

  // The bytes that copying adds. One of the jumps falls through anyway, so a copy saves nothing there.
  [[nodiscard]] std::int64_t growth(std::int64_t cost) const {
    const std::int64_t copies = jumps + conditional - (keeps_original ? 0 : 1);
    return copies * cost + conditional - kBranchBytes * std::max<std::int64_t>(jumps - 1, 0);
  }
};

std::vector<Arrivals> count_arrivals(const FlowGraph& flow, const graph::Order& order) {
  std::vector<Arrivals> arrivals(flow.nodes.size());
  for (const Node node : order.nodes()) {
    const Terminator terminator = flow.nodes[node].terminator;
    for (std::uint32_t edge = flow.first_edge(node); edge < flow.end_edge(node); ++edge) {
      Arrivals& at = arrivals[flow.graph.targets[edge]];
      if (terminator == Terminator::Switch) {
        at.keeps_original = true;
      } else {
        ++(terminator == Terminator::Goto || flow.edges[edge].code != kNone ? at.jumps : at.conditional);
      }
    }
  }
  return arrivals;
}

}  // namespace

bool split_dead_ends(FlowGraph& flow, const graph::Order& order, const EngineOptions& options) {
  const double budget = options.dead_end_budget > 0
                            ? options.dead_end_budget * static_cast<double>(flow.cost_of(order.nodes()))
                            : 0;
  const auto is_candidate = [&](const FlowNode& node) {
    return (node.terminator >= Terminator::Return) & (node.cost <= budget + kBranchBytes);
  };
  if (std::none_of(flow.nodes.begin(), flow.nodes.end(), is_candidate)) return false;

  std::vector<Arrivals> arrivals = count_arrivals(flow, order);
  std::vector<bool> splits(flow.nodes.size());
  for (const Node node : order.nodes()) {
    const FlowNode& at = flow.nodes[node];
    splits[node] = is_candidate(at) && static_cast<double>(arrivals[node].growth(at.cost)) <= budget;
  }
  for (const Node node : order.nodes()) {
    if (flow.nodes[node].terminator == Terminator::Switch) continue;
    for (std::uint32_t edge = flow.first_edge(node); edge < flow.end_edge(node); ++edge) {
      const Node target = flow.graph.targets[edge];
      if (!splits[target] || flow.copied_blocks >= options.max_copied_blocks) continue;
      if (!std::exchange(arrivals[target].keeps_original, true)) continue;
      const Node copy = flow.add_copy(target);
      flow.graph.targets[edge] = copy;
    }
  }
  return flow.copied_blocks != 0;
}

}  // namespace reloop::structure
