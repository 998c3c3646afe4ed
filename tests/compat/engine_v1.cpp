// A client of version 0.1's reloop/engine.h. Later releases must compile and pass it unchanged.
#include <reloop/engine.h>

#include <iostream>

// Two blocks that lead to each other, and can both be entered from the first.
reloop::Graph irreducible_graph() {
  using reloop::Terminator;
  reloop::Graph graph;
  const reloop::BlockId entry = graph.add_block({.terminator = Terminator::If, .cost = 10, .negate_cost = 0});
  const reloop::BlockId left = graph.add_block({.terminator = Terminator::Switch});
  const reloop::BlockId right = graph.add_block({.terminator = Terminator::Goto});
  const reloop::BlockId exit = graph.add_block({.terminator = Terminator::Return});
  graph.add_edge({.from = entry, .to = left, .has_code = true, .weight = 3});
  graph.add_edge({.from = entry, .to = right});
  graph.add_edge({.from = left, .to = right});
  graph.add_edge({.from = left, .to = left});
  graph.add_edge({.from = left, .to = exit});
  graph.add_edge({.from = right, .to = left});
  graph.set_entry(entry);
  graph.set_has_results(false);
  return graph;
}

int main() {
  int failures = 0;
  const auto expect = [&](bool holds, const char* what) {
    if (!holds) std::cerr << "expected " << what << '\n', ++failures;
  };
  reloop::Graph graph = irreducible_graph();
  reloop::Plan plan;

  reloop::Engine dispatching(
      {.algorithm = reloop::Algorithm::Linear, .irreducible = reloop::Irreducible::Dispatch});
  expect(!dispatching.structure(graph, plan) && !reloop::check_plan(graph, plan), "a plan that checks");
  expect(plan.dispatchers == 1 && plan.copied_blocks == 0, "one dispatcher");
  std::size_t depths = 0;
  for (const reloop::Step& step : plan.steps) {
    if (step.kind == reloop::StepKind::BrTable && step.id == 1) depths += plan.depths(step).size();
  }
  expect(depths == 3, "a depth for each edge of the switch");

  reloop::Engine splitting(
      {.algorithm = reloop::Algorithm::Classic, .irreducible = reloop::Irreducible::Split});
  expect(!splitting.structure(graph, plan) && plan.dispatchers == 0 && plan.copied_blocks > 0, "copies");

  graph.clear();
  graph.add_block({.terminator = reloop::Terminator::Goto});
  const std::optional<reloop::Error> error = splitting.structure(graph, plan);
  expect(error && error->block == "0" && !error->message().empty(), "an error that names the block");
  return failures;
}
