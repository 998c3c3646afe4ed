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
  load_edges();
  load_blocks();
  load_handlers();
  if (!is_by_source_) sort_edges();
  load_tables();
  if (uses_pads && has_edge_code_) move_switch_code_to_pads();
}

// Copies the edges in the client's order, and counts those of each block.
void FlowGraph::load_edges() {
  const auto edges = client_->edges();
  const std::size_t block_count = client_->blocks().size();
  edges_.resize_for_overwrite(edges.size());
  topology_.targets.resize(edges.size());
  edge_counts_.assign(block_count, 0);
  bool any_code = false;
  BlockId last_source = 0;
  bool is_by_source = true;
  for (const Edge id : this->edges()) {
    const Graph::Edge& edge = edges[id];
    validate_edge(*client_, edge, block_count);
    edges_[id] = {
        .code = edge.has_code ? EdgeId{id} : kNone, .weight = edge.weight, .source = Node{edge.from}};
    redirect(id, Node{edge.to});
    ++edge_counts_[edge.from];
    any_code |= edge.has_code;
    is_by_source &= edge.from >= last_source;
    last_source = edge.from;
  }
  has_edge_code_ = any_code;
  is_by_source_ = is_by_source;
}

// Makes the nodes, and gives each the range that its edges have once they are sorted.
void FlowGraph::load_blocks() {
  const auto blocks = client_->blocks();
  nodes_.resize_for_overwrite(blocks.size());
  topology_.first_edge.resize(blocks.size() + 1);
  std::uint32_t end = 0;
  for (const Node node : nodes()) {
    const Graph::Block& block = blocks[node];
    const std::uint32_t count = edge_counts_[node];
    validate_edge_count(node, block.terminator, count);
    nodes_[node] = {
        .block = node, .cost = block.cost, .terminator = block.terminator, .negate_cost = block.negate_cost};
    end += count;
    topology_.first_edge[node + 1] = end;
  }
}

// Adds the handlers after all the other edges.
void FlowGraph::load_handlers() {
  const auto handlers = client_->handlers();
  for (HandlerId id = 0; id < handlers.size(); ++id) {
    const Node source{handlers[id].from};
    edges_.add({.handler = id, .weight = handlers[id].weight, .source = source});
    topology_.targets.push_back(handlers[id].to);
    ++nodes_[source].handler_count;
    is_by_source_ = false;
  }
}

// Sorts the edges by their source. Those of one node keep their order, so its handlers come last.
void FlowGraph::sort_edges() {
  Buckets<std::pair<FlowEdge, Node>> sorted;
  sorted.fill(nodes_.size(), [&](const auto& add) {
    for (const Edge edge : edges()) add(edges_[edge].source, {edges_[edge], target(edge)});
  });
  for (const Node node : nodes()) topology_.first_edge[node + 1] = sorted.start(node + 1);
  for (const Edge edge : edges()) {
    edges_[edge] = sorted.items()[edge].first;
    redirect(edge, sorted.items()[edge].second);
  }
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
  for (const Node node : nodes()) {
    if (nodes_[node].terminator != Terminator::Switch) continue;
    for (const Edge edge : branches_of(node)) {
      if (edges_[edge].code == kNone) continue;
      redirect(edge, add_pad(target(edge), {.code = edges_[edge].code}));
      edges_[edge].code = kNone;
    }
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
