#include "reloop/engine.h"

#include <doctest/doctest.h>

#include <cmath>

#include "engine_helpers.h"

namespace engine_test {

TEST_CASE("every graph of up to four blocks is structured, and needs a label only if irreducible") {
  for (std::uint32_t size = 1; size <= 4; ++size) {
    graphs::for_each_graph(size, [](const Successors& successors) {
      const Graph graph = graph_of(successors);
      const bool reducible = graphs::is_reducible(successors);
      for (const Algorithm algorithm : {Algorithm::Linear, Algorithm::Classic}) {
        const Plan plan = checked_plan(graph, {algorithm, Irreducible::Dispatch});
        REQUIRE((count(plan, StepKind::SetLabel) == 0) == reducible);
        if (!reducible) REQUIRE(checked_plan(graph, {algorithm, Irreducible::Split}).dispatchers == 0);
      }
    });
  }
}

TEST_CASE("random graphs pass the checker under every strategy and budget") {
  std::mt19937 random(1);
  for (int round = 0; round < 1000; ++round) {
    CAPTURE(round);
    const Successors successors = graphs::random_graph(random, round % 10 == 0 ? 150 : 18);
    const Graph graph = decorated(successors, random);
    const bool reducible = graphs::is_reducible(successors);
    for (const Algorithm algorithm : {Algorithm::Linear, Algorithm::Classic}) {
      REQUIRE((checked_plan(graph, {algorithm, Irreducible::Dispatch}).dispatchers == 0) == reducible);
      checked_plan(graph, {algorithm, Irreducible::Auto});
      checked_plan(graph, {algorithm, Irreducible::Auto, 0.5, 0.2});
      checked_plan(graph, {algorithm, Irreducible::Auto, 4});
      if (successors.size() <= 20)
        REQUIRE(checked_plan(graph, {algorithm, Irreducible::Split}).dispatchers == 0);
    }
  }
}

TEST_CASE("dominators and natural loops give the shapes that the floods give") {
  std::mt19937 random(2);
  for (int round = 0; round < 2000; ++round) {
    const Graph graph = graph_of(graphs::random_graph(random, 30));
    REQUIRE((shapes_of(graph, Algorithm::Linear) == shapes_of(graph, Algorithm::Classic)));
  }
}

// Long chains that branch off one another, with edges across them and back up: dominators far away in the
// order, and loops that are left several levels at a time.
Successors strands(std::mt19937& random, std::uint32_t size) {
  Successors successors(size);
  std::vector<std::uint32_t> parent(size);
  const std::uint32_t length = 5 + random() % 400;
  for (std::uint32_t node = 1; node < size; ++node) {
    parent[node] = random() % length == 0 ? random() % node : node - 1;
    successors[parent[node]].push_back(node);
  }
  for (std::uint32_t edge = random() % 60; edge > 0; --edge) {
    const std::uint32_t from = random() % size;
    std::uint32_t to = from;
    for (std::uint32_t up = random() % (2 * length); up > 0; --up) to = parent[to];
    successors[from].push_back(random() % 3 == 0 ? from + random() % (size - from) : to);
  }
  return successors;
}

TEST_CASE("the two algorithms agree where dominators and loop headers are far away") {
  std::mt19937 random(3);
  for (int round = 0; round < 60; ++round) {
    CAPTURE(round);
    const Graph graph = graph_of(strands(random, 1500));
    checked_plan(graph);
    REQUIRE((shapes_of(graph, Algorithm::Linear) == shapes_of(graph, Algorithm::Classic)));
  }
}

// Each exit is reached from the start of a long chain and from its end. To climb between the two for every
// exit would be quadratic, so the search for dominators gives up, and the general analysis takes over.
TEST_CASE("the two algorithms agree where the climbs to dominators are too long") {
  constexpr std::uint32_t kLength = 400;
  constexpr std::uint32_t kExits = 200;
  Successors successors(kLength + kExits);
  for (std::uint32_t node = 1; node < kLength; ++node) successors[node - 1].push_back(node);
  for (std::uint32_t exit = 0; exit < kExits; ++exit) {
    successors[exit % 7].push_back(kLength + exit);
    successors[kLength - 1].push_back(kLength + exit);
  }
  successors[kLength / 2].push_back(3);
  const Graph graph = graph_of(successors);
  checked_plan(graph);
  CHECK((shapes_of(graph, Algorithm::Linear) == shapes_of(graph, Algorithm::Classic)));
}

TEST_CASE("edges may be added in any order of their blocks") {
  std::mt19937 random(6);
  for (int round = 0; round < 100; ++round) {
    const Graph sorted = decorated(graphs::random_graph(random, 18), random);
    std::vector<Graph::Edge> edges(sorted.edges().begin(), sorted.edges().end());
    std::stable_partition(edges.begin(), edges.end(),
                          [](const Graph::Edge& edge) { return edge.from % 3 == 1; });
    Graph graph;
    for (const Graph::Block& block : sorted.blocks()) graph.add_block(block);
    for (const Graph::Edge& edge : edges) graph.add_edge(edge);
    checked_plan(graph);
  }
}

TEST_CASE("an invalidated entry takes with it all that it reaches") {
  const auto events =
      structure::explain(graph_of({{1, 2, 3}, {2}, {3}, {}}), {Algorithm::Classic}, true).events;
  const auto first = [&](structure::EventKind kind) {
    return *std::find_if(events.begin(), events.end(), [&](const auto& event) { return event.kind == kind; });
  };
  CHECK(first(structure::EventKind::Invalidate).nodes == std::vector<std::uint32_t>{2, 3});
  CHECK(first(structure::EventKind::MakeMultiple).nodes == std::vector<std::uint32_t>{1});
}

TEST_CASE("a diamond is an if and an else, and a loop with its test last needs no block") {
  const Plan diamond = checked_plan(graph_of({{1, 2}, {3}, {3}, {}}));
  CHECK(count(diamond, StepKind::Else) == 1);
  CHECK(count(diamond, StepKind::Block) + count(diamond, StepKind::Br) == 0);
  const Plan loop = checked_plan(graph_of({{0, 1}, {}}));
  CHECK(loop.steps.size() == 6);
  CHECK(loop.steps.back().implicit);
}

TEST_CASE("a dead end is copied when that is free or within the budget") {
  const Graph graph = graph_of({{1, 2}, {5}, {3, 4}, {5}, {5}, {}});
  CHECK(checked_plan(graph).copied_blocks == 0);
  CHECK(checked_plan(graph, {.dead_end_budget = 0.5}).copied_blocks == 2);
  Graph cheap;
  for (const Graph::Block& block : graph.blocks()) cheap.add_block({block.terminator, 1});
  for (const Graph::Edge& edge : graph.edges()) cheap.add_edge(edge);
  CHECK(checked_plan(cheap).copied_blocks == 2);
}

TEST_CASE("a budget may be any float, also where blocks cost nothing") {
  Graph graph;
  for (const Terminator terminator : {Terminator::If, Terminator::If, Terminator::If, Terminator::Return})
    graph.add_block({terminator, 0});
  for (const auto& [from, to] : {std::pair{0U, 1U}, {0, 2}, {1, 2}, {1, 3}, {2, 1}, {2, 3}})
    graph.add_edge({from, to});
  const std::uint32_t copies = checked_plan(graph).copied_blocks;
  for (const float budget : {HUGE_VALF, -HUGE_VALF, NAN, 3e38F})
    CHECK(checked_plan(graph, {.growth_budget = budget, .dead_end_budget = budget}).copied_blocks == copies);
}

TEST_CASE("long runs of loops, checks and else-ifs stay shallow") {
  constexpr std::uint32_t kRuns = 5000;
  Successors loops;
  Successors shared_exit;
  Successors else_ifs;
  for (std::uint32_t i = 0; i < 2 * kRuns; i += 2) {
    loops.insert(loops.end(), {{i + 1, i + 2}, {i}});
    shared_exit.insert(shared_exit.end(), {{i + 1, 2 * kRuns + 1}, {2 * kRuns + 1, i + 2}});
    else_ifs.insert(else_ifs.end(), {{i + 1, i + 2}, {2 * kRuns + 1}});
  }
  for (Successors successors : {loops, shared_exit, else_ifs}) {
    successors.insert(successors.end(), {{2 * kRuns + 1}, {}});
    CHECK(deepest(checked_plan(graph_of(successors))) < 100);
  }
}

TEST_CASE("a switch with a table is its loop's dispatcher") {
  const auto tables_in = [](const Successors& successors) {
    Graph graph = graph_of(successors);
    for (BlockId block = 0; block < successors.size(); ++block) {
      if (successors[block].size() == 4) graph.add_table({block, {0, 1, 2}});
    }
    const Plan plan = checked_plan(graph, {.irreducible = Irreducible::Dispatch});
    return count(plan, StepKind::BrTable) + count(plan, StepKind::BrTableLabel);
  };
  CHECK(tables_in({{1, 2, 3, 4}, {2}, {3}, {1, 4}, {}}) == 1);
  CHECK(tables_in({{1, 2, 3, 4}, {5}, {5}, {5, 4}, {}, {1, 6}, {2, 3}}) == 1);
}

TEST_CASE("a dispatcher with more entries than a br_table takes is divided") {
  constexpr std::uint32_t kEntries = 65'522;
  Successors successors(kEntries + 1);
  for (std::uint32_t i = 1; i <= kEntries; ++i)
    successors[0].push_back(i), successors[i] = {i % kEntries + 1};
  const Plan plan = checked_plan(graph_of(successors), {.irreducible = Irreducible::Dispatch});
  CHECK(plan.dispatchers == 1);
  for (const Step& step : plan.steps) {
    if (step.kind == StepKind::BrTableLabel) CHECK(plan.depths(step).size() <= 65'520);
  }
}

TEST_CASE("mistakes and limits are errors, and the engine works on afterwards") {
  Engine engine({.irreducible = Irreducible::Split, .max_copied_blocks = 100});
  Plan plan;
  const auto message = [&](const Graph& graph) {
    return engine.structure(graph, plan).value_or(Error{}).message();
  };
  CHECK(message({}) == "the graph has no blocks");
  CHECK(message(graph_of({{7}})) == "block '0': edge 0 leads to block 7, which does not exist");
  Graph open;
  open.add_block({Terminator::If});
  CHECK(message(open) == "block '0': an If needs two edges, but it has 0");
  CHECK(message(graph_of(Successors(12, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}))).find("budget of 100") !=
        std::string::npos);
  CHECK(plan.steps.empty());
  CHECK(message(graph_of({{1, 2}, {2}, {1}})).empty());
  CHECK(Engine({.algorithm = Algorithm::Classic, .max_classic_blocks = 1})
            .structure(graph_of({{1}, {}}), plan)
            .has_value());
}

TEST_CASE("the checker notices a flipped test and a lost step") {
  std::mt19937 random(3);
  int changes = 0;
  for (int round = 0; round < 200; ++round) {
    Successors successors = graphs::random_graph(random, 12);
    for (auto& targets : successors) {
      if (targets.size() == 2 && targets[0] == targets[1]) targets.pop_back();
    }
    const Graph graph = decorated(successors, random);
    const Plan plan = checked_plan(graph, {.irreducible = Irreducible::Dispatch});
    for (std::size_t at = 0; at < plan.steps.size(); ++at) {
      Plan broken = plan;
      Step& step = broken.steps[at];
      if (step.kind == StepKind::If || step.kind == StepKind::BrIf || step.kind == StepKind::IfLabel) {
        step.negate = !step.negate;
      } else if (step.kind == StepKind::Code || step.kind == StepKind::EdgeCode ||
                 step.kind == StepKind::End) {
        broken.steps.erase(broken.steps.begin() + static_cast<std::ptrdiff_t>(at));
      } else {
        continue;
      }
      REQUIRE(check_plan(graph, broken).has_value());
      ++changes;
    }
  }
  CHECK(changes > 1000);
}

}  // namespace engine_test
