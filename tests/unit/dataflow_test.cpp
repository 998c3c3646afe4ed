#include "reloop/dataflow.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>

namespace reloop::dataflow {
namespace {

Graph graph_with_edges(std::uint32_t blocks, const std::vector<std::pair<BlockId, BlockId>>& edges) {
  Graph graph;
  for (std::uint32_t i = 0; i < blocks; ++i) graph.add_block({});
  for (const auto& [from, to] : edges) graph.add_edge({from, to});
  return graph;
}

// The blocks that paths from `starts` come to, without going on from a block that `stops`.
template <class Stops>
std::vector<bool> flood_paths(const Graph& graph, bool forward, std::vector<BlockId> starts,
                              const Stops& stops) {
  std::vector<bool> reached(graph.blocks().size());
  while (!starts.empty()) {
    const BlockId block = starts.back();
    starts.pop_back();
    if (reached[block]) continue;
    reached[block] = true;
    for (const Graph::Edge& edge : graph.edges()) {
      if ((forward ? edge.from : edge.to) == block && !stops(block))
        starts.push_back(forward ? edge.to : edge.from);
    }
  }
  return reached;
}

// The meet over all paths, by definition: a fact is in a union if some path brings it, and is missing from an
// intersection if some path brings its absence.
std::vector<bool> inflow_by_paths(const Graph& graph, const GenKill& problem, std::uint32_t fact) {
  const bool forward = problem.direction == Direction::Forward;
  const bool unites = problem.meet == Meet::Union;
  const std::vector<bool> live = flood_paths(graph, true, {0}, [](BlockId) { return false; });
  const auto decides = [&](BlockId block) {
    return problem.gen[block].contains(fact) || problem.kill[block].contains(fact);
  };
  std::vector<BlockId> starts;
  std::vector<bool> has_edge(live.size());
  for (const Graph::Edge& edge : graph.edges()) {
    has_edge[edge.from] = true;
    const BlockId source = forward ? edge.from : edge.to;
    if (live[edge.from] && decides(source) && problem.gen[source].contains(fact) == unites)
      starts.push_back(forward ? edge.to : edge.from);
  }
  for (BlockId block = 0; block < live.size(); ++block) {
    if ((forward ? block == 0 : !has_edge[block]) && problem.boundary.contains(fact) == unites)
      starts.push_back(block);
  }
  std::vector<bool> holds = flood_paths(graph, forward, starts, decides);
  for (BlockId block = 0; block < live.size(); ++block) holds[block] = live[block] && holds[block] == unites;
  return holds;
}

TEST_CASE("a gen/kill solution is the meet over all paths, on any graph") {
  constexpr std::uint32_t kFacts[] = {0, 1, 63, 64, 200};
  std::mt19937 random(4);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::uint32_t count = 1 + random() % 9;
    std::vector<std::pair<BlockId, BlockId>> edges(random() % (2 * count + 1));
    for (auto& edge : edges) edge.first = random() % count, edge.second = random() % count;
    const Graph graph = graph_with_edges(count, edges);
    GenKill problem{trial % 2 == 0 ? Direction::Forward : Direction::Backward,
                    trial % 4 < 2 ? Meet::Union : Meet::Intersection, std::vector<BitSet>(count),
                    std::vector<BitSet>(count)};
    for (const std::uint32_t fact : kFacts) {
      problem.gen[random() % count].insert(fact);
      problem.kill[random() % count].insert(fact);
      if (random() % 2 == 0) problem.boundary.insert(fact);
    }
    const Result<Solution<BitSet>> solution = solve(graph, problem);
    REQUIRE(solution);
    const std::vector<BitSet>& inflow =
        problem.direction == Direction::Forward ? solution->in : solution->out;
    for (const std::uint32_t fact : kFacts) {
      std::vector<bool> found;
      std::transform(inflow.begin(), inflow.end(), std::back_inserter(found),
                     [&](const BitSet& set) { return set.contains(fact); });
      REQUIRE_MESSAGE(found == inflow_by_paths(graph, problem, fact), "trial ", trial);
    }
  }
}

TEST_CASE("the solver takes any meet: shortest distances in an irreducible loop") {
  const Graph graph = graph_with_edges(5, {{0, 1}, {0, 2}, {1, 2}, {2, 1}, {1, 3}, {4, 3}});
  const std::vector costs{1, 10, 2, 5, 0};
  const auto meet = [](int& fact, int other) { fact = std::min(fact, other); };
  const auto transfer = [&](BlockId block, int fact) { return std::min(fact + costs[block], 999); };
  CHECK(solve(graph, Direction::Forward, 999, 0, meet, transfer)->out == std::vector{1, 11, 3, 16, 999});
  CHECK(solve(graph, Direction::Backward, 999, 0, meet, transfer)->in == std::vector{16, 15, 17, 5, 999});
}

TEST_CASE("a graph without cycles takes one visit per block, however it is numbered") {
  const Graph graph = graph_with_edges(5, {{3, 1}, {4, 2}, {0, 4}, {0, 2}, {2, 3}, {4, 1}});
  for (const Direction direction : {Direction::Forward, Direction::Backward}) {
    int visits = 0;
    const auto either = [](auto& fact, bool other) { fact = fact || other; };
    CHECK(solve(graph, direction, false, true, either, [&](BlockId, bool fact) { return ++visits, fact; }));
    CHECK(visits == 5);
  }
}

TEST_CASE("mistakes in a dataflow problem are error values") {
  const GenKill two{Direction::Forward, Meet::Union, {{}, {}}, {{}, {}}};
  CHECK(solve(graph_with_edges(2, {{0, 7}}), two).error().cause ==
        "an edge leads to block 7, but the graph has 2");
  CHECK(solve(graph_with_edges(3, {}), two).error().cause.find("3 blocks") != std::string::npos);
  CHECK(solve(Graph(), GenKill()).error().cause == "the entry is block 0, but the graph has 0");
}

}  // namespace
}  // namespace reloop::dataflow
