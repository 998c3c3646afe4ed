// What the engine's tests share.
#pragma once

#include <doctest/doctest.h>

#include <tuple>

#include "graphs.h"
#include "structure/explain.h"

namespace engine_test {

using namespace reloop;
using graphs::graph_of;
using graphs::Successors;

inline Plan checked_plan(const Graph& graph, const EngineOptions& options = {}) {
  Plan plan;
  std::optional<Error> error = Engine(options).structure(graph, plan);
  if (!error) error = check_plan(graph, plan);
  if (error) FAIL(error->message());
  return plan;
}

inline auto shapes_of(const Graph& graph, Algorithm algorithm) {
  std::vector<std::tuple<structure::ShapeKind, std::uint32_t, std::uint32_t>> shapes;
  for (const auto& shape : structure::explain(graph, {.algorithm = algorithm}).shapes) {
    shapes.emplace_back(shape.kind, shape.depth, shape.node);
  }
  return shapes;
}

// The same edges, with code, costs, weights and kinds of terminator drawn at random.
inline Graph decorated(const Successors& successors, std::mt19937& random) {
  const Graph plain = graph_of(successors);
  Graph graph;
  for (Graph::Block block : plain.blocks()) {
    if (random() % 8 == 0) {
      block.terminator =
          block.terminator == Terminator::Return ? Terminator::Unreachable : Terminator::Switch;
    }
    block.cost = random() % 6;
    block.negate_cost = static_cast<std::int8_t>(static_cast<int>(random() % 3) - 1);
    graph.add_block(block);
  }
  for (const Graph::Edge& edge : plain.edges()) {
    graph.add_edge({edge.from, edge.to, random() % 4 == 0, static_cast<float>(random() % 4)});
  }
  for (BlockId block = 0; block < successors.size(); ++block) {
    if (graph.blocks()[block].terminator != Terminator::Switch || random() % 4 == 0) continue;
    Graph::Table table{block, {}};
    for (std::uint32_t value = 0; value + 1 < successors[block].size(); ++value) table.edges.push_back(value);
    if (random() % 4 == 0) table.edges.push_back(0);
    graph.add_table(table);
  }
  graph.set_has_results(random() % 2 == 0);
  return graph;
}

inline std::size_t count(const Plan& plan, StepKind kind) {
  return std::count_if(plan.steps.begin(), plan.steps.end(),
                       [&](const Step& step) { return step.kind == kind; });
}

inline std::size_t deepest(const Plan& plan) {
  std::size_t depth = 0;
  std::size_t most = 0;
  for (const Step& step : plan.steps) {
    if (step.kind == StepKind::Block || step.kind == StepKind::Loop || step.kind == StepKind::If ||
        step.kind == StepKind::IfLabel || step.kind == StepKind::Try || step.kind == StepKind::Landing)
      ++depth;
    if (step.kind == StepKind::End) --depth;
    most = std::max(most, depth);
  }
  return most;
}

}  // namespace engine_test
