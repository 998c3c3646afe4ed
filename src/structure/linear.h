#pragma once

#include "structure/nesting.h"

namespace reloop::structure {

// An engine keeps this from function to function.
struct DominatorMemory {
  struct Row {
    std::uint64_t near = 0;
    VertexId immediate = kOutside;
    std::uint32_t last_arrival = 0;
  };
  // An edge, in a list of those into one vertex.
  struct Arrival {
    VertexId from;
    std::uint32_t previous;  // 0 at the end of the list
  };

  Table<VertexId, Row> rows;
  List<Arrival> arrivals;
};

// The linear algorithm: places the vertices of a reducible graph.
void lay_out_by_dominators(const FlowGraph& flow, const graph::Order& order, const Nesting& nesting,
                           DominatorMemory& memory, Layout& layout);

}  // namespace reloop::structure
