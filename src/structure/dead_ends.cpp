#include "structure/dead_ends.h"

#include <algorithm>

namespace reloop::structure {
namespace {

constexpr std::int64_t kBranchBytes = 2;

// How an edge would reach a dead end that is not copied.
enum class Arrival : std::uint8_t {
  Jump,         // by a br, unless it falls through
  Conditional,  // by a br_if. A copy needs an `if` and an `end` instead, which are one byte more
  Fixed,        // by a br_table or a handler's clause, neither of which can hold a copy
};

Arrival arrival_by(const FlowGraph& flow, Edge edge) {
  const Terminator terminator = flow[flow[edge].source].terminator;
  if (terminator == Terminator::Switch || flow[edge].handler != kNone) return Arrival::Fixed;
  return terminator == Terminator::If && flow[edge].code == kNone ? Arrival::Conditional : Arrival::Jump;
}

// The live edges into one dead end.
struct Arrivals {
  std::uint32_t jumps = 0;
  std::uint32_t conditional = 0;
  bool has_fixed = false;
  bool has_kept_original = false;

  void count(Arrival arrival) {
    if (arrival == Arrival::Jump) ++jumps;
    if (arrival == Arrival::Conditional) ++conditional;
    if (arrival == Arrival::Fixed) has_fixed = true;
  }

  // The bytes that copying adds. One of the jumps falls through anyway, so a copy saves nothing there.
  [[nodiscard]] std::int64_t growth(std::int64_t cost) const {
    const std::int64_t copies = std::int64_t{jumps} + conditional - (has_fixed ? 0 : 1);
    return copies * cost + conditional - kBranchBytes * (std::max(jumps, 1U) - 1);
  }
};

// The live edges into the dead ends of which one copy might fit the budget.
Worklist<Edge> find_edges_to_small_dead_ends(const FlowGraph& flow, const graph::Order& order,
                                             std::int64_t budget) {
  const std::int64_t most_cost = budget + kBranchBytes;
  // Few edges pass, in no pattern, so the loop writes each and counts only those.
  Worklist<Edge> found;
  found.resize_for_overwrite(flow.edges().size());
  std::size_t count = 0;
  for (const Edge edge : flow.edges()) {
    const FlowNode& to = flow[flow.target(edge)];
    const bool leaves = to.terminator == Terminator::Return || to.terminator == Terminator::Unreachable;
    const bool is_small = to.cost <= most_cost;
    found[count] = edge;
    count += leaves && is_small ? 1 : 0;
  }
  found.truncate(count);
  found.erase_if([&](Edge edge) {
    return flow[flow.target(edge)].handler_count != 0 || !order.reaches(flow[edge].source);
  });
  return found;
}

void record_copies(const FlowGraph& flow, IdRange<Node> copies, const Recorder& recorder) {
  if (!recorder.wants_events()) return;
  Buckets<Node> copies_of;
  copies_of.fill(flow.nodes().size(), [&](const auto& add) {
    for (const Node copy : copies) add(flow[copy].block, copy);
  });
  for (const Node node : flow.nodes()) {
    if (!copies_of[node].empty()) recorder.event(EventKind::SplitDeadEnd, node, copies_of[node]);
  }
}

}  // namespace

void split_dead_ends(FlowGraph& flow, graph::Order& order, const EngineOptions& options,
                     const Recorder& recorder) {
  const auto budget = static_cast<std::int64_t>(share_of_cost(flow, order, options.dead_end_budget));
  const Worklist<Edge> edges = find_edges_to_small_dead_ends(flow, order, budget);
  if (edges.size() < 2) return;

  const std::uint32_t originals = flow.nodes().size();
  Table<Node, Arrivals, kStackBytes / sizeof(Arrivals)> arrivals;
  arrivals.resize_for_overwrite(originals);
  for (const Edge edge : edges) arrivals[flow.target(edge)] = {};
  for (const Edge edge : edges) arrivals[flow.target(edge)].count(arrival_by(flow, edge));
  for (const Edge edge : edges) {
    const Node dead_end = flow.target(edge);
    Arrivals& into = arrivals[dead_end];
    if (into.growth(flow[dead_end].cost) > budget || arrival_by(flow, edge) == Arrival::Fixed) continue;
    if (!into.has_fixed && !into.has_kept_original) {
      into.has_kept_original = true;
    } else if (flow.copied_blocks < options.max_copied_blocks) {
      flow.redirect(edge, flow.add_copy(dead_end));
      order.add_sink();
    }
  }
  record_copies(flow, {originals, flow.nodes().size()}, recorder);
}

}  // namespace reloop::structure
