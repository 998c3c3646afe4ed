#include "structure/dead_ends.h"

#include <algorithm>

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

// Copies one dead end for the edges into it, if that is within the budget.
void split_dead_end(FlowGraph& flow, const graph::Order& order, std::span<const std::uint64_t> edges,
                    double budget, std::uint32_t max_copied_blocks) {
  const std::vector<std::uint32_t>& starts = flow.graph.first_edge;
  Arrivals arrivals;
  std::vector<std::uint32_t> copyable;
  for (const std::uint64_t key : edges) {
    const auto edge = static_cast<std::uint32_t>(key);
    const auto source =
        static_cast<Node>(std::upper_bound(starts.begin(), starts.end(), edge) - starts.begin() - 1);
    if (!order.reaches(source)) continue;
    const Terminator terminator = flow.nodes[source].terminator;
    if (terminator == Terminator::Switch) {
      arrivals.keeps_original = true;
      continue;
    }
    ++(terminator == Terminator::Goto || flow.edges[edge].code != kNone ? arrivals.jumps
                                                                        : arrivals.conditional);
    copyable.push_back(edge);
  }
  const auto dead_end = static_cast<Node>(edges[0] >> 32);
  if (static_cast<double>(arrivals.growth(flow.nodes[dead_end].cost)) > budget) return;
  for (std::size_t i = arrivals.keeps_original ? 0 : 1;
       i < copyable.size() && flow.copied_blocks < max_copied_blocks; ++i) {
    const Node copy = flow.add_copy(dead_end);
    flow.graph.targets[copyable[i]] = copy;
  }
}

}  // namespace

bool split_dead_ends(FlowGraph& flow, const graph::Order& order, const EngineOptions& options) {
  const double budget = options.dead_end_budget > 0
                            ? options.dead_end_budget * static_cast<double>(flow.cost_of(order.nodes()))
                            : 0;
  const auto most_cost = static_cast<std::uint32_t>(std::min(budget + kBranchBytes, 1e9));
  std::vector<std::uint64_t> edges;  // to cheap dead ends, each with its target in the upper half
  for (std::uint32_t edge = 0; edge < flow.graph.targets.size(); ++edge) {
    const FlowNode& target = flow.nodes[flow.graph.targets[edge]];
    const std::uint32_t cost =
        target.cost | -static_cast<std::uint32_t>(target.terminator < Terminator::Return);
    if (cost <= most_cost) edges.push_back(std::uint64_t{flow.graph.targets[edge]} << 32 | edge);
  }
  std::sort(edges.begin(), edges.end());
  for (std::size_t first = 0, end = 0; first < edges.size(); first = end) {
    while (end < edges.size() && edges[end] >> 32 == edges[first] >> 32) ++end;
    if (end - first > 1)
      split_dead_end(flow, order, std::span(edges).subspan(first, end - first), budget,
                     options.max_copied_blocks);
  }
  return flow.copied_blocks != 0;
}

}  // namespace reloop::structure
