#pragma once

#include "structure/nesting.h"

namespace reloop::structure {

// An engine keeps this from function to function.
struct DominatorMemory {
  Table<Position, std::uint64_t> near;
  Table<Position, Position> immediate;
};

// The linear algorithm: places the vertices of a reducible graph.
void lay_out_by_dominators(const FlowGraph& flow, const graph::Order& order, const Nesting& nesting,
                           DominatorMemory& memory, Layout& layout);

}  // namespace reloop::structure
