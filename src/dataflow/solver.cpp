// Kildall's iterative algorithm (1973), with a worklist that is swept in reverse postorder, or in postorder
// for a backward problem. A gen/kill problem settles within d + 2 sweeps, where d is the most retreating
// edges on a path without a cycle (Kam and Ullman, 1976). Nothing here assumes that the graph is reducible.
#include <queue>

#include "graph/group_edges.h"
#include "graph/order.h"
#include "reloop/dataflow.h"
#include "support/failure.h"

namespace reloop::dataflow {
namespace {

graph::Digraph topology_of(const Graph& source) {
  const std::uint32_t count = size_of(source.blocks());
  const auto check = [&](BlockId block, const char* role) {
    if (block >= count)
      fail(role + (" block " + std::to_string(block)) + ", but the graph has " + std::to_string(count));
  };
  check(source.entry(), "the entry is");
  for (const Graph::Edge& edge : source.edges())
    check(edge.from, "an edge leaves"), check(edge.to, "an edge leads to");
  return graph::group_edges(count, [&](const auto& add) {
    for (const Graph::Edge& edge : source.edges()) add(edge.from, edge.to);
  });
}

void run_worklist(const Graph& source, Direction direction, const detail::Update& update) {
  const graph::Digraph graph = topology_of(source);
  graph::Order order;
  order.compute(graph, source.entry());
  graph::Predecessors predecessors;
  graph::find_predecessors(graph, order, predecessors);

  const bool forward = direction == Direction::Forward;
  const auto flip = [&](std::uint32_t position) { return forward ? position : order.size() - 1 - position; };
  const auto neighbours = [&](BlockId block, bool successors) {
    return successors ? graph.successors(block) : std::as_const(predecessors)[block];
  };
  // A key is a sweep in its upper half, and a block's turn within a sweep in its lower.
  std::priority_queue<std::uint64_t, std::vector<std::uint64_t>, std::greater<>> worklist;
  for (std::uint32_t turn = 0; turn < order.size(); ++turn) worklist.push(turn);
  std::vector<bool> is_listed(graph.size(), true);
  while (!worklist.empty()) {
    const std::uint64_t sweep = worklist.top() >> 32;
    const auto turn = static_cast<std::uint32_t>(worklist.top());
    worklist.pop();
    const BlockId block = order.nodes()[flip(turn)];
    is_listed[block] = false;
    const bool at_boundary = forward ? block == source.entry() : graph.successors(block).empty();
    if (!update(block, neighbours(block, !forward), at_boundary)) continue;
    for (const BlockId next : neighbours(block, forward)) {
      if (is_listed[next]) continue;
      is_listed[next] = true;
      const std::uint32_t next_turn = flip(order.position(next));
      worklist.push((next_turn > turn ? sweep : sweep + 1) << 32 | next_turn);
    }
  }
}

}  // namespace

std::optional<Error> detail::iterate(const Graph& graph, Direction direction, const Update& update) {
  return catch_failure([&] { run_worklist(graph, direction, update); });
}

Result<Solution<BitSet>> solve(const Graph& graph, const GenKill& problem) {
  const std::size_t count = graph.blocks().size();
  if (problem.gen.size() != count || problem.kill.size() != count) {
    return Error{.cause = "gen and kill must each have one set for each of the " + std::to_string(count) +
                          " blocks"};
  }
  const bool unites = problem.meet == Meet::Union;
  BitSet top;
  if (!unites) {
    top = problem.boundary;
    for (std::size_t block = 0; block < count; ++block) (top |= problem.gen[block]) |= problem.kill[block];
  }
  std::vector<bool> is_reached(count);
  const auto meet = [&](BitSet& set, const BitSet& other) { unites ? set |= other : set &= other; };
  const auto transfer = [&](BlockId block, BitSet set) {
    is_reached[block] = true;
    (set -= problem.kill[block]) |= problem.gen[block];
    return set;
  };
  Result<Solution<BitSet>> solution = solve(graph, problem.direction, top, problem.boundary, meet, transfer);
  for (std::size_t block = 0; solution && block < count; ++block) {
    if (!is_reached[block]) solution->in[block] = solution->out[block] = {};
  }
  return solution;
}

}  // namespace reloop::dataflow
