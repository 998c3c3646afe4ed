#include "structure/validate.h"

#include <map>
#include <string>

#include "support/failure.h"
#include "support/table.h"

namespace reloop::structure {
namespace {

// Leaves room in 32-bit ids for copies and for the steps of the plan.
constexpr std::size_t kMaxGraphSize = std::size_t{1} << 28;

[[noreturn]] void fail_at_block(BlockId block, std::string cause) {
  throw Failure(Error{.cause = std::move(cause), .block = std::to_string(block)});
}

template <class Arrow>
[[noreturn]] void fail_at_arrow(const char* kind, std::size_t id, const Arrow& arrow,
                                std::size_t block_count) {
  const std::string name = kind + (" " + std::to_string(id));
  const auto missing = [](BlockId block) {
    return "block " + std::to_string(block) + ", which does not exist";
  };
  if (arrow.from >= block_count) fail(name + " leaves " + missing(arrow.from));
  if (arrow.to >= block_count) fail_at_block(arrow.from, name + " leads to " + missing(arrow.to));
  fail_at_block(arrow.from, name + " has a weight that is negative or not finite");
}

void validate_handlers(const Graph& graph) {
  const auto handlers = graph.handlers();
  const auto name = [](HandlerId id) { return "handler " + std::to_string(id); };
  std::vector<bool> has_catch_all(graph.blocks().size());
  std::map<std::uint32_t, HandlerId> first_with_clause;
  for (HandlerId id = 0; id < handlers.size(); ++id) {
    const Graph::Handler& handler = handlers[id];
    if (!is_sound(handler, graph.blocks().size()))
      fail_at_arrow("handler", id, handler, graph.blocks().size());
    if (has_catch_all[handler.from]) fail_at_block(handler.from, name(id) + " follows one that catches all");
    has_catch_all[handler.from] = handler.catches_all;

    const HandlerId first = first_with_clause.try_emplace(handler.clause, id).first->second;
    if (handlers[first].catches_all != handler.catches_all ||
        handlers[first].has_payload != handler.has_payload) {
      fail_at_block(handler.from, name(id) + " has the clause of " + name(first) +
                                      ", but differs from it in catches_all or has_payload");
    }
  }
}

}  // namespace

void validate_graph(const Graph& graph) {
  const std::size_t block_count = graph.blocks().size();
  const auto edges = graph.edges();
  if (block_count + edges.size() + graph.handlers().size() > kMaxGraphSize)
    fail("the graph has over 2^28 blocks and edges");
  if (block_count == 0) fail("the graph has no blocks");
  if (graph.entry() >= block_count)
    fail("the entry, block " + std::to_string(graph.entry()) + ", does not exist");

  if (!graph.handlers().empty()) validate_handlers(graph);
}

void fail_at_edge(const Graph& graph, const Graph::Edge& edge) {
  fail_at_arrow("edge", &edge - graph.edges().data(), edge, graph.blocks().size());
}

void fail_edge_count(BlockId block, Terminator terminator, std::uint32_t count) {
  if (terminator > Terminator::Unreachable) fail_at_block(block, "its terminator is of no known kind");
  constexpr const char* kRules[] = {"a Goto needs one edge", "an If needs two edges",
                                    "a Switch needs an edge", "a Return takes no edge",
                                    "an Unreachable takes no edge"};
  fail_at_block(block, kRules[index_of(terminator)] + (", but it has " + std::to_string(count)));
}

void validate_table(const Graph& graph, const Graph::Table& table, std::uint32_t edge_count) {
  if (table.block >= graph.blocks().size() || graph.blocks()[table.block].terminator != Terminator::Switch)
    fail_at_block(table.block, "it has a table, but is no Switch");
  for (const std::uint32_t edge : table.edges) {
    if (edge >= edge_count) fail_at_block(table.block, "its table names an edge that it lacks");
  }
}

}  // namespace reloop::structure
