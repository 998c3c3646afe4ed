#include <doctest/doctest.h>

#include "graph/loops.h"
#include "graphs.h"

namespace graph_test {

using namespace reloop::graph;

struct Analyses {
  explicit Analyses(const graphs::Successors& successors) : graph(graphs::digraph_of(successors)) {
    order.compute(graph, 0);
    dominators.compute(graph, order);
    preorder.compute(graph, order, dominators);
    loops.compute(graph, order, dominators);
  }

  Digraph graph;
  Order order;
  Dominators dominators;
  DominatorPreorder preorder;
  LoopForest loops;
};

TEST_CASE("a node dominates what cannot be reached without it") {
  std::mt19937 random(4);
  for (int round = 0; round < 500; ++round) {
    // The large ones take more passes than are tried, and so Semi-NCA.
    const auto successors = graphs::random_graph(random, round % 50 == 0 ? 250 : 30);
    const Analyses found(successors);
    REQUIRE(found.dominators.reducible() == graphs::is_reducible(successors));
    for (const Node above : found.order.nodes()) {
      const std::vector<bool> around = graphs::reached_without(successors, above);
      for (const Node node : found.order.nodes()) {
        REQUIRE(found.dominators.dominates(above, node) == !around[node]);
        REQUIRE(found.preorder.dominates(above, node) == !around[node]);
      }
    }
  }
}

void require_reaches_its_loop(const Analyses& found, Node from) {
  const LoopId loop = found.loops.loop_of(from);
  graphs::Successors inside(found.graph.size() + 1);
  for (const Node node : found.order.nodes()) {
    if (!found.loops.contains(loop, node)) continue;
    for (const Node to : found.graph.successors(node)) inside[node + 1].push_back(to + 1);
  }
  inside[0] = inside[from + 1];
  const std::vector<bool> reached = graphs::reached_without(inside, reloop::kNone);
  for (const Node node : found.order.nodes()) {
    if (found.loops.contains(loop, node)) REQUIRE(reached[node + 1]);
  }
}

TEST_CASE("loops are entered at their headers, are strongly connected, and hold every retreating edge") {
  std::mt19937 random(5);
  for (int round = 0; round < 500; ++round) {
    const Analyses found(graphs::random_graph(random, 30));
    const LoopForest& loops = found.loops;
    for (const Node from : found.order.nodes()) {
      for (const Node to : found.graph.successors(from)) {
        const LoopId shared = loops.tree().common_ancestor(loops.loop_of(from), loops.loop_of(to));
        if (found.order.retreats(from, to)) REQUIRE(shared != LoopForest::kRoot);
        for (LoopId loop = loops.loop_of(to); loop != shared; loop = loops.parent(loop)) {
          REQUIRE(std::count(loops.headers(loop).begin(), loops.headers(loop).end(), to) == 1);
        }
      }
      if (loops.loop_of(from) != LoopForest::kRoot) require_reaches_its_loop(found, from);
    }
  }
}

}  // namespace graph_test
