#include "structure/flow_graph.h"

#include <algorithm>

#include "structure/validate.h"

namespace reloop::structure {

void FlowGraph::load(const Graph& client) {
  validate_graph(client);
  client_ = &client;
  entry = Node{client.entry()};
  dispatchers = 0;
  copied_blocks = 0;
  load_blocks();
  load_edges();
  load_tables();
  if (uses_pads) move_switch_code_to_pads();
}

// Makes the nodes, and gives each its range of edges.
void FlowGraph::load_blocks() {
  const auto blocks = client_->blocks();
  edge_counts_.assign(blocks.size(), 0);
  for (const Graph::Edge& edge : client_->edges()) ++edge_counts_[edge.from];

  nodes_.clear();
  nodes_.reserve(blocks.size());
  for (BlockId id = 0; id < blocks.size(); ++id) {
    const Graph::Block& block = blocks[id];
    validate_edge_count(id, block.terminator, edge_counts_[id]);
    nodes_.add(
        {.block = id, .cost = block.cost, .terminator = block.terminator, .negate_cost = block.negate_cost});
  }
  for (const Graph::Handler& handler : client_->handlers()) ++nodes_[Node{handler.from}].handler_count;

  topology_.first_edge.resize(blocks.size() + 1);
  std::uint32_t end = 0;
  for (const Node node : nodes()) {
    end += edge_counts_[node] + nodes_[node].handler_count;
    topology_.first_edge[node + 1] = end;
  }
}

// Sorts the edges and handlers by their block, by counting. Those of one block keep their order.
void FlowGraph::load_edges() {
  const auto edges = client_->edges();
  const auto handlers = client_->handlers();
  edges_.resize(edges.size() + handlers.size());
  topology_.targets.resize(edges_.size());
  edge_counts_.assign(nodes_.size(), 0);
  const auto place = [&](BlockId to, const FlowEdge& loaded) {
    const Edge edge{first_edge(loaded.source) + edge_counts_[loaded.source]++};
    edges_[edge] = loaded;
    redirect(edge, Node{to});
    return edge;
  };

  switch_code_.clear();
  for (EdgeId id = 0; id < edges.size(); ++id) {
    const auto [from, to, has_code, weight] = edges[id];
    const Edge edge = place(to, {.code = has_code ? id : kNone, .weight = weight, .source = Node{from}});
    if (has_code && nodes_[Node{from}].terminator == Terminator::Switch) switch_code_.push_back(edge);
  }
  for (HandlerId id = 0; id < handlers.size(); ++id)
    place(handlers[id].to, {.handler = id, .weight = handlers[id].weight, .source = Node{handlers[id].from}});
}

void FlowGraph::load_tables() {
  tables_.clear();
  for (const Graph::Table& table : client_->tables()) {
    validate_table(*client_, table, table.block < nodes_.size() ? branches_of(Node{table.block}).size() : 0);
    tables_.push_back(&table);
  }
  std::sort(tables_.begin(), tables_.end(), [](const Graph::Table* a, const Graph::Table* b) {
    return std::pair(a->block, a) < std::pair(b->block, b);
  });
}

void FlowGraph::move_switch_code_to_pads() {
  std::sort(switch_code_.begin(), switch_code_.end());
  for (const Edge edge : switch_code_) {
    const Node pad = add_pad(target(edge), {.code = edges_[edge].code});
    redirect(edge, pad);
    edges_[edge].code = kNone;
  }
}

Node FlowGraph::add_node(const FlowNode& node) {
  topology_.add_node();
  return nodes_.add(node);
}

void FlowGraph::add_edge(Node target, FlowEdge edge) {
  edge.source = nodes().back();
  edges_.add(edge);
  topology_.add_edge(target);
}

Node FlowGraph::add_pad(Node target, const FlowEdge& edge) {
  const Node pad = add_node({});
  add_edge(target, edge);
  return pad;
}

Node FlowGraph::add_copy(Node original) {
  const Node copy = add_node(nodes_[original]);
  for (const Edge edge : edges_of(original)) add_edge(target(edge), edges_[edge]);
  if (nodes_[copy].block != kNone) ++copied_blocks;
  return copy;
}

const std::vector<std::uint32_t>* FlowGraph::table_of(Node node) const {
  if (nodes_[node].terminator != Terminator::Switch) return nullptr;
  const BlockId block = nodes_[node].block;
  const auto found = std::partition_point(tables_.begin(), tables_.end(),
                                          [&](const Graph::Table* table) { return table->block < block; });
  return found != tables_.end() && (*found)->block == block ? &(*found)->edges : nullptr;
}

std::uint64_t share_of_cost(const FlowGraph& flow, const graph::Order& order, float fraction) {
  if (!(fraction > 0)) return 0;  // which a NaN is not either
  std::uint64_t cost = 0;
  for (const Node node : live_nodes(order)) cost += flow[node].cost;
  constexpr double kBoundless = 1e15;
  return static_cast<std::uint64_t>(
      std::min(std::min<double>(fraction, kBoundless) * static_cast<double>(cost), kBoundless));
}

}  // namespace reloop::structure
