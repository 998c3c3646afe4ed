// The mistakes that a client can make in a graph. Each function throws a Failure that names the place.
#pragma once

#include "reloop/engine.h"

namespace reloop::structure {

// Checks the graph's size, its entry, and each edge and handler.
void validate_graph(const Graph& graph);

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
