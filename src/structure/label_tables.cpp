#include "structure/label_tables.h"

#include <algorithm>

#include "support/wasm_limits.h"

namespace reloop::structure {
namespace {

// For each value of a switch that has a table, and last for the default, its edge.
std::vector<std::uint32_t> edges_by_value(const FlowGraph& flow, Node node) {
  std::vector<std::uint32_t> edges = *flow.table_of(node);
  for (std::uint32_t& edge : edges) edge += flow.first_edge(node);
  edges.push_back(flow.end_edge(node) - 1);
  return edges;
}

}  // namespace

// The switch dominates the loop, so the edges from outside can stay as they are.
bool EntryTables::adopt(const LimitGraph& limit, const DispatchPlan& plan) {
  constexpr std::ptrdiff_t kLeastEntries = 3;  // fewer make do with a br_if
  const Node entry = stages_.dominators.immediate(limit.headers[0]);
  const std::vector<std::uint32_t>* table = stages_.flow.table_of(entry);
  const auto from_entry = [&](const Link& link) { return link.source == entry; };
  if (table == nullptr || std::count_if(limit.links.begin(), limit.links.end(), from_entry) < kLeastEntries)
    return false;
  const auto earlier = routes_.find(entry);
  if (table->size() + plan.routed.size() + (earlier == routes_.end() ? 0 : earlier->second.size()) >=
      kMaxTableTargets)
    return false;

  for (const std::uint32_t index : plan.routed) {
    const Link& link = limit.links[index];
    if (link.from != kNone) routes_[entry].push_back({link, limit.headers[link.to]});
  }
  return true;
}

void EntryTables::apply(const Recorder& recorder) {
  FlowGraph& flow = stages_.flow;
  std::vector<std::pair<Node, Node>> tables;
  tables.reserve(routes_.size());
  for (const auto& [entry, routes] : routes_) tables.emplace_back(entry, add_table(entry, routes, recorder));
  for (const auto& [entry, table] : tables) {
    // A switch may lie in a loop that another serves, and then its own edges have been routed since.
    const std::vector<std::uint32_t> edges = edges_by_value(flow, entry);
    for (std::uint32_t value = 0; value < edges.size(); ++value)
      flow.graph.targets[flow.first_edge(table) + value] = flow.graph.targets[edges[value]];

    // The switch now only sets the label. Edges cannot be removed, so all of them lead to the table.
    FlowNode& node = flow.nodes[entry];
    node.terminator = Terminator::Goto;
    node.sets_label = true;
    node.label = flow.graph.successors(table).size() > edges.size() ? size_of(edges) - 1 : kNone;
    for (std::uint32_t edge = flow.first_edge(entry); edge < flow.end_edge(entry); ++edge)
      flow.graph.targets[edge] = table;
  }
}

// Adds a dispatcher with the table of `entry`, and after that the headers that it lacks.
Node EntryTables::add_table(Node entry, std::span<const Route> routes, const Recorder& recorder) {
  FlowGraph& flow = stages_.flow;
  const std::vector<std::uint32_t> edges = edges_by_value(flow, entry);
  std::vector<float> shares(flow.graph.successors(entry).size());
  for (const std::uint32_t edge : edges) ++shares[edge - flow.first_edge(entry)];

  const Node table = flow.add_node({.cost = size_of(edges), .terminator = Terminator::Switch});
  ++flow.dispatchers;
  std::map<Node, std::uint32_t> labels;
  const auto add_label = [&](Node target, float weight) {
    labels.emplace(target, size_of(flow.graph.successors(table)));
    flow.add_edge(target, {.weight = weight});
  };
  for (const std::uint32_t edge : edges)
    add_label(flow.graph.targets[edge], flow.edges[edge].weight / shares[edge - flow.first_edge(entry)]);
  for (const Route& route : routes) {
    if (!labels.contains(route.header)) add_label(route.header, 1);
  }
  recorder.event(EventKind::Dispatch, table, flow.graph.successors(table));

  Router router(flow, table);
  for (const Route& route : routes) router.route(route.link, labels[route.header]);
  return table;
}

}  // namespace reloop::structure
