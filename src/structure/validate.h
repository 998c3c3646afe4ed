// The mistakes that a client can make in a graph. Each function throws a Failure that names the place.
#pragma once

#include <limits>

#include "reloop/engine.h"

namespace reloop::structure {

// Checks the graph's size, its entry, and its handlers. The loader checks the rest as it comes to it.
void validate_graph(const Graph& graph);

// An `Arrow` is an edge or a handler.
template <class Arrow>
bool is_sound(const Arrow& arrow, std::size_t block_count) {
  return arrow.from < block_count && arrow.to < block_count && arrow.weight >= 0 &&
         arrow.weight <= std::numeric_limits<float>::max();
}

[[noreturn]] void fail_at_edge(const Graph& graph, const Graph::Edge& edge);

inline void validate_edge(const Graph& graph, const Graph::Edge& edge, std::size_t block_count) {
  if (!is_sound(edge, block_count)) fail_at_edge(graph, edge);
}

[[noreturn]] void fail_edge_count(BlockId block, Terminator terminator, std::uint32_t count);

inline void validate_edge_count(BlockId block, Terminator terminator, std::uint32_t count) {
  struct Bounds {
    std::uint32_t least, most;
  };
  static constexpr Bounds kByTerminator[] = {{1, 1}, {2, 2}, {1, kNone}, {0, 0}, {0, 0}};
  if (terminator > Terminator::Unreachable) fail_edge_count(block, terminator, count);
  const Bounds bounds = kByTerminator[static_cast<std::size_t>(terminator)];
  if (count < bounds.least || count > bounds.most) fail_edge_count(block, terminator, count);
}

// `edge_count` is that of the table's block, if that exists.
void validate_table(const Graph& graph, const Graph::Table& table, std::uint32_t edge_count);

}  // namespace reloop::structure
