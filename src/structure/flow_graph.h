// The engine's own copy of the client's graph, which it may rewrite. The first nodes are the client's blocks,
// under their own numbers. Copies, dispatchers, pads and landings follow; docs/algorithm.md explains each.
#pragma once

#include <vector>

#include "graph/order.h"
#include "reloop/engine.h"
#include "support/ids.h"
#include "support/table.h"

namespace reloop::structure {

// The engine's ids are enums without a scope. One converts to a number, as the analyses in graph/ want it,
// but neither a number nor another kind of id converts to it.
enum Node : std::uint32_t { kNoNode = kNone };
enum Edge : std::uint32_t {};

struct FlowNode {
  BlockId block = kNone;  // kNone for a dispatcher, a pad and a landing
  std::uint32_t cost = 0;
  // A dispatcher that is an If compares the label with this value, and one that is a Switch subtracts it. For
  // a node with `sets_label` it is the greatest value to set.
  std::uint32_t label = 0;
  std::uint32_t handler_count = 0;  // its last edges are its handlers
  HandlerId landing_of = kNone;     // the handler whose payload and code it takes care of
  Terminator terminator = Terminator::Goto;
  std::int8_t negate_cost = 1;
  bool sets_label = false;  // it was a Switch, and has become a Goto to a dispatcher that has its table
};

struct FlowEdge {
  EdgeId code = kNone;          // the client's edge, if that has code
  std::uint32_t label = kNone;  // the value that the label gets, after the code
  HandlerId handler = kNone;    // the client's handler, if an exception takes this edge
  float weight = 1;
  Node source = kNoNode;
};

class FlowGraph {
 public:
  Node entry = kNoNode;
  // A br_table has no room for code or a label, so such an edge leads to a *pad*: an empty node whose one
  // edge has them. A graph that is only shown to people does without pads and landings.
  bool uses_pads = true;
  std::uint32_t dispatchers = 0;
  std::uint32_t copied_blocks = 0;

  // Throws Failure if `client` is malformed. The graph must outlive the use of this copy.
  void load(const Graph& client);

  [[nodiscard]] const Graph& client() const { return *client_; }
  [[nodiscard]] const graph::Digraph& topology() const { return topology_; }

  FlowNode& operator[](Node node) { return nodes_[node]; }
  FlowEdge& operator[](Edge edge) { return edges_[edge]; }
  const FlowNode& operator[](Node node) const { return nodes_[node]; }
  const FlowEdge& operator[](Edge edge) const { return edges_[edge]; }

  [[nodiscard]] IdRange<Node> nodes() const { return {0, nodes_.size()}; }
  [[nodiscard]] IdRange<Edge> edges() const { return {0, edges_.size()}; }
  // The edges of a node are those of its terminator, and then those of its handlers.
  [[nodiscard]] IdRange<Edge> edges_of(Node node) const { return {first_edge(node), end_edge(node)}; }
  [[nodiscard]] IdRange<Edge> branches_of(Node node) const { return {first_edge(node), first_handler(node)}; }
  [[nodiscard]] IdRange<Edge> handlers_of(Node node) const { return {first_handler(node), end_edge(node)}; }
  [[nodiscard]] IdSpan<Node> successors(Node node) const { return IdSpan<Node>(topology_.successors(node)); }
  [[nodiscard]] Node target(Edge edge) const { return Node{topology_.targets[edge]}; }
  [[nodiscard]] const Graph::Handler& handler(Edge edge) const {
    return client_->handlers()[edges_[edge].handler];
  }

  // Null, unless the node is a Switch whose table the client has described.
  [[nodiscard]] const std::vector<std::uint32_t>* table_of(Node node) const;

  void redirect(Edge edge, Node target) { topology_.targets[edge] = target; }

  Node add_node(const FlowNode& node);
  // Adds an edge that leaves the newest node.
  void add_edge(Node target, FlowEdge edge);
  Node add_pad(Node target, const FlowEdge& edge);
  // Adds a node with the same code and the same edges.
  Node add_copy(Node original);

 private:
  [[nodiscard]] std::uint32_t first_edge(Node node) const { return topology_.first_edge[node]; }
  [[nodiscard]] std::uint32_t end_edge(Node node) const { return topology_.first_edge[node + 1]; }
  [[nodiscard]] std::uint32_t first_handler(Node node) const {
    return end_edge(node) - nodes_[node].handler_count;
  }

  void load_edges();
  void load_blocks();
  void load_handlers();
  void sort_edges();
  void load_tables();
  void move_switch_code_to_pads();

  const Graph* client_ = nullptr;
  graph::Digraph topology_;
  Table<Node, FlowNode> nodes_;
  Table<Edge, FlowEdge> edges_;
  std::vector<const Graph::Table*> tables_;  // sorted by block

  // Only for loading.
  List<std::uint32_t> edge_counts_;  // of each block
  bool is_by_source_ = true;         // most clients add edges block by block, and need no sorting
  bool has_edge_code_ = false;
};

// The nodes that the entry reaches, in reverse postorder.
inline IdSpan<Node> live_nodes(const graph::Order& order) { return IdSpan<Node>(order.nodes()); }

// A budget in bytes: a fraction of the live nodes' cost. Any float will do for `fraction`.
std::uint64_t share_of_cost(const FlowGraph& flow, const graph::Order& order, float fraction);

}  // namespace reloop::structure
