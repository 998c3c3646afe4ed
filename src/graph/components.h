// Strongly connected components, by Tarjan's algorithm.
#pragma once

#include "graph/digraph.h"

namespace reloop::graph {

struct Components {
  std::vector<std::uint32_t> of;  // for each node; an edge never leads to a component with a higher number
  Digraph members;                // the "successors" of a component are its nodes
};

Components find_components(const Digraph& graph);

}  // namespace reloop::graph
