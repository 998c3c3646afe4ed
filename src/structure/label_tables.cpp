#include "structure/label_tables.h"

#include <algorithm>

#include "support/wasm_limits.h"

namespace reloop::structure {
namespace {

// For each value of a switch that has a table, and last for the default, its edge.
std::vector<Edge> edges_by_value(const FlowGraph& flow, Node node) {
  const IdRange<Edge> own = flow.branches_of(node);
  std::vector<Edge> edges;
  edges.reserve(flow.table_of(node)->size() + 1);
  for (const std::uint32_t place : *flow.table_of(node)) edges.push_back(own[place]);
  edges.push_back(own.back());
  return edges;
}

}  // namespace

// The switch dominates the loop, so the edges from outside can stay as they are.
bool EntryTables::adopt(Node entry, const LimitGraph& limit, const DispatchPlan& plan) {
  constexpr std::ptrdiff_t kLeastEntries = 3;  // fewer make do with a br_if
  // A handler could lead into the loop without passing the table.
  if (flow_[entry].handler_count != 0) return false;
  const std::vector<std::uint32_t>* table = flow_.table_of(entry);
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
  std::vector<std::pair<Node, Node>> tables;
  tables.reserve(routes_.size());
  for (const auto& [entry, routes] : routes_) tables.emplace_back(entry, add_table(entry, routes, recorder));
  for (const auto& [entry, table] : tables) {
    // A switch may lie in a loop that another serves, and then its own edges have been routed since.
    const std::vector<Edge> edges = edges_by_value(flow_, entry);
    for (std::uint32_t value = 0; value < edges.size(); ++value)
      flow_.redirect(flow_.edges_of(table)[value], flow_.target(edges[value]));

    // The switch now only sets the label. Edges cannot be removed, so all of them lead to the table.
    FlowNode& node = flow_[entry];
    node.terminator = Terminator::Goto;
    node.sets_label = true;
    node.label = flow_.edges_of(table).size() > edges.size() ? size_of(edges) - 1 : kNone;
    for (const Edge edge : flow_.edges_of(entry)) flow_.redirect(edge, table);
  }
}

// Adds a dispatcher with the table of `entry`, and after that the headers that it lacks.
Node EntryTables::add_table(Node entry, std::span<const Route> routes, const Recorder& recorder) {
  const std::vector<Edge> edges = edges_by_value(flow_, entry);
  // The values that take one edge divide its weight among them.
  const Edge first = flow_.edges_of(entry)[0];
  std::vector<float> shares(flow_.edges_of(entry).size());
  for (const Edge edge : edges) ++shares[edge - first];

  const Node table = flow_.add_node({.cost = size_of(edges), .terminator = Terminator::Switch});
  ++flow_.dispatchers;
  std::map<Node, std::uint32_t> labels;
  const auto add_label = [&](Node target, float weight) {
    labels.emplace(target, flow_.edges_of(table).size());
    flow_.add_edge(target, {.weight = weight});
  };
  for (const Edge edge : edges) add_label(flow_.target(edge), flow_[edge].weight / shares[edge - first]);
  for (const Route& route : routes) {
    if (!labels.contains(route.header)) add_label(route.header, 1);
  }
  recorder.event(EventKind::Dispatch, table, flow_.successors(table));

  Router router(flow_, table);
  for (const Route& route : routes) router.route(route.link, labels[route.header]);
  return table;
}

}  // namespace reloop::structure
