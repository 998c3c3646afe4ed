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

std::vector<Node> targets_by_value(const FlowGraph& flow, Node node) {
  std::vector<Node> targets = edges_by_value(flow, node);
  for (Node& target : targets) target = flow.graph.targets[target];
  return targets;
}

// Adds a dispatcher with the table of `node`, and after it `more`.
Node add_table_like(FlowGraph& flow, Node node, std::span<const Node> more) {
  const std::vector<std::uint32_t> edges = edges_by_value(flow, node);
  std::vector<float> shares(flow.end_edge(node) - flow.first_edge(node));
  for (const std::uint32_t edge : edges) ++shares[edge - flow.first_edge(node)];
  const Node table = flow.add_node({.cost = size_of(edges), .terminator = Terminator::Switch});
  for (const std::uint32_t edge : edges) {
    flow.add_edge(flow.graph.targets[edge],
                  {.weight = flow.edges[edge].weight / shares[edge - flow.first_edge(node)]});
  }
  for (const Node target : more) flow.add_edge(target, {});
  ++flow.dispatchers;
  return table;
}

// The switch now only sets the label. Edges cannot be removed, so all of them lead to the table.
void redirect_to_table(FlowGraph& flow, Node node, Node table, std::uint32_t greatest_label) {
  flow.nodes[node].terminator = Terminator::Goto;
  flow.nodes[node].sets_label = true;
  flow.nodes[node].label = greatest_label;
  for (std::uint32_t edge = flow.first_edge(node); edge < flow.end_edge(node); ++edge)
    flow.graph.targets[edge] = table;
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
  for (const auto& [entry, routes] : routes_) add_table(entry, routes, recorder);
  // A switch's own edges may have been routed since its table was made.
  for (const auto& [entry, table] : tables_) {
    const std::vector<Node> targets = targets_by_value(flow, entry);
    std::copy(targets.begin(), targets.end(), flow.graph.targets.begin() + flow.first_edge(table));
    const bool has_more = flow.graph.successors(table).size() > targets.size();
    redirect_to_table(flow, entry, table, has_more ? size_of(targets) - 1 : kNone);
  }
}

void EntryTables::add_table(Node entry, std::span<const Route> routes, const Recorder& recorder) {
  FlowGraph& flow = stages_.flow;
  const std::vector<Node> targets = targets_by_value(flow, entry);
  std::map<Node, std::uint32_t> labels;
  for (std::uint32_t value = 0; value < targets.size(); ++value) labels.emplace(targets[value], value);
  std::vector<Node> more;
  for (const Route& route : routes) {
    if (labels.emplace(route.header, size_of(targets) + size_of(more)).second) more.push_back(route.header);
  }
  const Node table = add_table_like(flow, entry, more);
  tables_.emplace_back(entry, table);
  recorder.event(EventKind::Dispatch, table, flow.graph.successors(table));
  Router router(flow, table);
  for (const Route& route : routes) router.route(route.link, labels[route.header]);
}

}  // namespace reloop::structure
