#pragma once

#include "graph/digraph.h"
#include "support/buckets.h"

namespace reloop::graph {

// A graph from edges that come in any order. `visit(add)` calls `add(from, to)` for each, as for
// Buckets::fill.
template <class Visit>
Digraph group_edges(std::uint32_t size, const Visit& visit) {
  Buckets<Node> targets;
  targets.fill(size, visit);
  Digraph graph;
  graph.first_edge.resize(size + 1);
  for (Node node = 1; node <= size; ++node) graph.first_edge[node] = targets.start(node);
  graph.targets.assign(targets.items().begin(), targets.items().end());
  return graph;
}

}  // namespace reloop::graph
