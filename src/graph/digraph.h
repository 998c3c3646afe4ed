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

  // Calls `visit(to, 1)` for each successor, and after a sole one also `visit(to, 0)`. One successor and two
  // then take the same path, which spares the processor a branch that it cannot predict.
  template <class Visit>
  void visit_successors(Node node, const Visit& visit) const {
    const std::span<const Node> all = successors(node);
    if (all.empty()) return;
    visit(all.front(), 1);
    for (std::size_t i = 2; i < all.size(); ++i) visit(all[i - 1], 1);
    visit(all.back(), static_cast<std::uint32_t>(all.size() > 1));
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
