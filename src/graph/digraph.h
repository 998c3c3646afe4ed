// A directed graph as flat successor lists. The analyses in this folder know nothing else.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "reloop/engine.h"
#include "support/table.h"

namespace reloop::graph {

using Node = std::uint32_t;

// Edges are numbered node by node: those of `node` are first_edge[node] .. first_edge[node + 1].
struct Digraph {
  std::vector<std::uint32_t> first_edge{0};
  std::vector<Node> targets;

  [[nodiscard]] std::uint32_t size() const { return size_of(first_edge) - 1; }

  [[nodiscard]] std::span<const Node> successors(Node node) const {
    return {targets.data() + first_edge[node], first_edge[node + 1] - first_edge[node]};
  }

  Node add_node() {
    first_edge.push_back(size_of(targets));
    return size() - 1;
  }

  // Adds an edge that leaves the newest node.
  void add_edge(Node target) {
    targets.push_back(target);
    ++first_edge.back();
  }

  void clear() {
    first_edge.assign(1, 0);
    targets.clear();
  }
};

}  // namespace reloop::graph
