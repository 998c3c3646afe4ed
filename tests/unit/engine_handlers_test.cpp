// Graphs with handlers: landings, try scopes, and the checker's view of both.
#include <string>

#include "engine_helpers.h"
#include "reloop/reloop.h"

namespace engine_test {

using Handler = Graph::Handler;

// Clauses 0 to 3 match a tag, and 4 and 5 match all. The odd ones deliver a payload.
Handler handler_of(BlockId from, BlockId to, std::uint32_t clause, std::uint32_t code = kNone) {
  return {from, to, clause, clause >= 4, clause % 2 == 1, code};
}

// Runs of blocks take their handlers from a few lists that extend each other, as nested `try`s make them.
Graph with_handlers(const Graph& plain, std::mt19937& random) {
  const auto below = [&](std::size_t limit) { return static_cast<std::uint32_t>(random() % limit); };
  const std::uint32_t size = plain.blocks().size();
  std::vector<std::vector<Handler>> lists(1);
  for (std::uint32_t more = 1 + below(6); more > 0; --more) {
    const BlockId to = below(3) == 0 ? below(size) : size - 1 - below(1 + size / 3);
    const std::uint32_t clause = below(6);
    std::vector<Handler> list{handler_of(0, to, clause, below(3) == 0 ? below(2) : kNone)};
    const std::vector<Handler>& outer = lists[below(lists.size())];
    if (!list[0].catches_all) list.insert(list.end(), outer.begin(), outer.end());
    lists.push_back(list);
  }

  Graph graph;
  const std::uint32_t run_length = 1 + below(8);
  std::uint32_t list = below(lists.size());
  for (Graph::Block block : plain.blocks()) {
    if (below(run_length) == 0) list = below(lists.size());
    block.may_throw = below(3) != 0;
    const BlockId id = graph.add_block(block);
    if (!block.may_throw) continue;
    for (Handler handler : lists[list]) {
      handler.from = id;
      graph.add_handler(handler);
    }
  }
  for (const Graph::Edge& edge : plain.edges()) graph.add_edge(edge);
  for (const Graph::Table& table : plain.tables()) graph.add_table(table);
  graph.set_has_results(plain.has_results());
  return graph;
}

// The blocks that `quiet` names cannot throw.
Graph graph_with(const Successors& successors, const std::vector<Handler>& handlers,
                 const std::vector<BlockId>& quiet = {}) {
  const Graph plain = graph_of(successors);
  Graph graph;
  for (Graph::Block block : plain.blocks()) {
    block.may_throw = std::count(quiet.begin(), quiet.end(), graph.blocks().size()) == 0;
    graph.add_block(block);
  }
  for (const Graph::Edge& edge : plain.edges()) graph.add_edge(edge);
  for (const Handler& handler : handlers) graph.add_handler(handler);
  return graph;
}

std::size_t clauses_in(const Plan& plan) {
  std::size_t clauses = 0;
  for (const Step& step : plan.steps) clauses += step.kind == StepKind::Try ? plan.depths(step).size() : 0;
  return clauses;
}

TEST_CASE("random graphs with handlers pass the checker under every strategy and budget") {
  std::mt19937 random(11);
  std::size_t dispatchers = 0;
  for (int round = 0; round < 1500; ++round) {
    CAPTURE(round);
    const Successors successors = graphs::random_graph(random, round % 10 == 0 ? 120 : 14);
    const Graph graph = with_handlers(decorated(successors, random), random);
    for (const Algorithm algorithm : {Algorithm::Linear, Algorithm::Classic}) {
      dispatchers += checked_plan(graph, {algorithm, Irreducible::Dispatch}).dispatchers;
      checked_plan(graph, {algorithm, Irreducible::Auto, 0.5, 0.2});
      if (successors.size() <= 16)
        REQUIRE(checked_plan(graph, {algorithm, Irreducible::Split}).dispatchers == 0);
    }
    REQUIRE((shapes_of(graph, Algorithm::Linear) == shapes_of(graph, Algorithm::Classic)));
  }
  CHECK(dispatchers > 500);
}

TEST_CASE("a hundred calls across branches and a loop share one try and one landing") {
  constexpr std::uint32_t kCalls = 100;
  Successors successors;
  std::vector<Handler> handlers;
  for (BlockId block = 0; block < kCalls; ++block) {
    if (block % 3 == 0) successors.push_back({block + 1, block == kCalls - 1 ? 6 : block + 2});
    if (block % 3 != 0) successors.push_back({block + 3 - block % 3});
    handlers.push_back(handler_of(block, kCalls + 1, 1));
  }
  successors.insert(successors.end(), {{}, {}});
  for (const Algorithm algorithm : {Algorithm::Linear, Algorithm::Classic}) {
    const Plan plan = checked_plan(graph_with(successors, handlers), {algorithm});
    CHECK(count(plan, StepKind::Try) == 1);
    CHECK(count(plan, StepKind::Landing) == 1);
  }
}

TEST_CASE("a region grows over a block only if that cannot throw") {
  const Successors row{{1}, {2}, {3}, {}, {}};
  const std::vector handlers{handler_of(0, 4, 0), handler_of(2, 4, 0)};
  CHECK(count(checked_plan(graph_with(row, handlers)), StepKind::Try) == 2);
  const Plan shared = checked_plan(graph_with(row, handlers, {1}));
  CHECK(count(shared, StepKind::Try) == 1);
  CHECK(count(shared, StepKind::Landing) == 0);
}

TEST_CASE("an inner region lists only its own clauses, or hides the outer with a catch-all") {
  const Successors row{{1}, {2}, {3}, {}, {2}, {}};
  const std::vector outer{handler_of(0, 5, 1), handler_of(2, 5, 1), handler_of(4, 5, 1)};
  for (std::vector handlers :
       {std::vector{handler_of(1, 4, 3), handler_of(1, 5, 1)}, {handler_of(1, 4, 5)}}) {
    handlers.insert(handlers.end(), outer.begin(), outer.end());
    const Plan plan = checked_plan(graph_with(row, handlers));
    CHECK(count(plan, StepKind::Try) == 2);
    CHECK(clauses_in(plan) == 2);
  }
}

TEST_CASE("a handler may head a loop, or be a second entry to one") {
  const Plan retry = checked_plan(graph_with({{2}, {2}, {}}, {handler_of(0, 1, 1), handler_of(1, 1, 1)}));
  CHECK(count(retry, StepKind::Loop) == 1);
  CHECK(retry.dispatchers == 0);

  const Graph side_door = graph_with({{1}, {2}, {1, 3}, {}}, {handler_of(0, 2, 0)});
  CHECK(checked_plan(side_door, {.irreducible = Irreducible::Dispatch}).dispatchers == 1);
  CHECK(checked_plan(side_door, {.irreducible = Irreducible::Split}).copied_blocks == 1);
}

TEST_CASE("the explanation has handlers as edges of their own") {
  const auto nodes = structure::explain(graph_with({{1}, {}, {}}, {handler_of(0, 2, 1)}), {}).nodes;
  REQUIRE(nodes.size() == 3);
  CHECK(nodes[0].successors == std::vector<std::uint32_t>{1});
  REQUIRE(nodes[0].handlers.size() == 1);
  CHECK(nodes[0].handlers[0].to == 2);
  CHECK(nodes[2].is_live);
}

TEST_CASE("a mistake in a handler is an error with its block") {
  const auto message = [](const std::vector<Handler>& handlers) {
    Plan plan;
    return Engine().structure(graph_with({{1}, {}}, handlers), plan).value_or(Error{}).message();
  };
  CHECK(message({handler_of(0, 9, 0)}) == "block '0': handler 0 leads to block 9, which does not exist");
  CHECK(message({handler_of(9, 0, 0)}) == "handler 0 leaves block 9, which does not exist");
  CHECK(message({handler_of(0, 1, 4), handler_of(1, 1, 0), handler_of(0, 1, 0)}) ==
        "block '0': handler 2 follows one that catches all");
  CHECK(message({{.to = 1, .weight = -1}}) ==
        "block '0': handler 0 has a weight that is negative or not finite");
  CHECK(
      message({{.to = 1}, {.to = 1, .has_payload = true}}) ==
      "block '0': handler 1 has the clause of handler 0, but differs from it in catches_all or has_payload");
}

TEST_CASE("the checker notices a lost try, a lost landing, and code that a try should not hold") {
  std::mt19937 random(12);
  int changes = 0;
  for (int round = 0; round < 300; ++round) {
    const Graph graph = with_handlers(decorated(graphs::random_graph(random, 10), random), random);
    const Plan plan = checked_plan(graph);
    // Code that leaves a later Try may be in an outer one that serves it as well.
    const auto first_try = std::find_if(plan.steps.begin(), plan.steps.end(),
                                        [](const Step& step) { return step.kind == StepKind::Try; });
    for (std::size_t at = 0; at < plan.steps.size(); ++at) {
      Plan broken = plan;
      Step& step = broken.steps[at];
      const bool is_for_validation = step.kind == StepKind::Unreachable && step.id == kNone;
      if (step.kind == StepKind::Landing) {
        step.kind = StepKind::Block;
      } else if (step.kind == StepKind::HandlerCode || is_for_validation) {
        broken.steps.erase(broken.steps.begin() + static_cast<std::ptrdiff_t>(at));
      } else if (plan.steps.begin() + at == first_try && plan.steps[at + 1].kind == StepKind::Code) {
        std::swap(step, broken.steps[at + 1]);
      } else {
        continue;
      }
      REQUIRE(check_plan(graph, broken).has_value());
      ++changes;
    }
  }
  CHECK(changes > 1000);

  const Successors row{{1}, {2}, {}, {}};
  const std::vector handlers{handler_of(0, 3, 0), handler_of(2, 3, 0)};
  const Plan shared = checked_plan(graph_with(row, handlers, {1}));
  CHECK(check_plan(graph_with(row, handlers), shared).has_value());
  CHECK(check_plan(graph_with(row, {handler_of(0, 3, 0), handler_of(2, 3, 2)}, {1}), shared).has_value());
  CHECK(check_plan(graph_with(row, {handler_of(0, 3, 0), handler_of(2, 1, 0)}, {1}), shared).has_value());
}

TEST_CASE("C: a plan with a handler has its try, landing and code") {
  reloop_engine* engine = reloop_engine_create(nullptr);
  reloop_engine_add_block(engine, RELOOP_GOTO, 8);
  reloop_engine_add_nothrow_block(engine, RELOOP_GOTO, 8);
  reloop_engine_add_block(engine, RELOOP_RETURN, 8);
  reloop_engine_add_block(engine, RELOOP_RETURN, 8);
  reloop_engine_add_edge(engine, 0, 1, false, 1);
  reloop_engine_add_edge(engine, 1, 2, false, 1);
  CHECK(reloop_engine_add_handler(engine, {0, 3, 7, false, true, RELOOP_NONE, 0}) == 0);
  CHECK(reloop_engine_add_handler(engine, {2, 3, 7, false, true, RELOOP_NONE, 0}) == 1);
  reloop_plan plan;
  REQUIRE(reloop_engine_structure(engine, 0, true, &plan) == nullptr);
  std::vector<reloop_step_kind> kinds(plan.step_count);
  for (std::size_t i = 0; i < plan.step_count; ++i) kinds[i] = plan.steps[i].kind;
  REQUIRE(kinds == std::vector{RELOOP_STEP_LANDING, RELOOP_STEP_TRY, RELOOP_STEP_CODE, RELOOP_STEP_CODE,
                               RELOOP_STEP_CODE, RELOOP_STEP_END, RELOOP_STEP_RETURN, RELOOP_STEP_END,
                               RELOOP_STEP_HANDLER_CODE, RELOOP_STEP_CODE, RELOOP_STEP_RETURN});
  REQUIRE(plan.steps[1].depth_count == 1);
  CHECK(plan.steps[1].depths[0] == 0);
  reloop_engine_destroy(engine);
}

}  // namespace engine_test
