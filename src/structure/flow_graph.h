// The engine's own copy of the client's graph, which it may rewrite. The first nodes are the client's blocks,
// under their own numbers; copies, dispatchers and pads follow.
#pragma once

#include <vector>

#include "graph/digraph.h"
#include "reloop/engine.h"
#include "support/scratch.h"

namespace reloop::structure {

using graph::Node;

struct FlowNode {
  BlockId block = kNone;  // kNone for a dispatcher, which branches on the label, and for a pad
  std::uint32_t cost = 0;
  // Of a dispatcher, the value that an If compares with or a Switch starts at. With `sets_label`, the
  // greatest.
  std::uint32_t label = 0;
  Terminator terminator = Terminator::Goto;
  std::int8_t negate_cost = 1;
  bool sets_label = false;  // a Switch that has become a Goto to a dispatcher with its table
};

struct FlowEdge {
  EdgeId code = kNone;          // the client's edge, if that has code
  std::uint32_t label = kNone;  // set after the code
  float weight = 1;
  Node source = 0;
};

struct FlowGraph {
  graph::Digraph graph;
  Scratch<FlowNode> nodes;
  Scratch<FlowEdge> edges;
  std::vector<const Graph::Table*> tables;  // the client's, sorted by block
  Node entry = 0;
  bool has_results = true;
  bool has_edge_code = false;
  // A br_table has no room for code or a label, so such an edge leads to a pad: an empty node whose one edge
  // has them. A graph that is only shown does without.
  bool uses_pads = true;
  std::uint32_t dispatchers = 0;
  std::uint32_t copied_blocks = 0;

  // Throws Failure if `client` is malformed.
  void load(const Graph& client);

  Node add_node(const FlowNode& node) {
    nodes.push_back(node);
    return graph.add_node();
  }

  // Adds an edge that leaves the newest node.
  void add_edge(Node target, const FlowEdge& edge) {
    edges.push_back(edge).source = graph.size() - 1;
    graph.add_edge(target);
  }

  Node add_pad(Node target, const FlowEdge& edge) {
    const Node pad = add_node({});
    add_edge(target, edge);
    return pad;
  }

  // Adds a node with the same code and the same edges.
  Node add_copy(Node original);

  [[nodiscard]] std::uint32_t first_edge(Node node) const { return graph.first_edge[node]; }
  [[nodiscard]] std::uint32_t end_edge(Node node) const { return graph.first_edge[node + 1]; }
  // Null, unless the node is a Switch whose table the client has described.
  [[nodiscard]] const std::vector<std::uint32_t>* table_of(Node node) const;
  // A budget in bytes. Any float will do for `fraction`.
  [[nodiscard]] std::uint64_t share_of_cost(std::span<const Node> some, float fraction) const;
};

}  // namespace reloop::structure
