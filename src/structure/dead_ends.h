#pragma once

#include "graph/order.h"
#include "structure/flow_graph.h"
#include "support/scratch.h"

namespace reloop::structure {

class DeadEnds {
 public:
  // Gives predecessors their own copy of a shared block without successors, where that grows the function by
  // no more than the options allow. Returns whether it copied any.
  bool split(FlowGraph& flow, const graph::Order& order, const EngineOptions& options);

 private:
  // The live edges into one dead end.
  struct Arrivals {
    std::uint32_t jumps;        // would end in a br, unless they fall through
    std::uint32_t conditional;  // would be a br_if; a copy needs an if and an end, one byte more
    bool has_table;             // a br_table cannot hold a copy
    bool is_taken;              // an edge keeps the original

    [[nodiscard]] std::int64_t growth(std::int64_t cost) const;
  };

  std::span<const std::uint32_t> find_edges(const FlowGraph& flow, std::uint32_t most_cost);

  Scratch<std::uint8_t> is_cheap_;
  Scratch<std::uint32_t> edges_;
  Scratch<Arrivals> arrivals_;
};

}  // namespace reloop::structure
