// The stages from a client's graph to a layout. Start reading at `lay_out`.
#pragma once

#include "structure/linear.h"
#include "structure/recorder.h"

namespace reloop::structure {

// What the stages hand to each other. An engine keeps it from function to function, for its memory.
struct Stages {
  FlowGraph flow;
  graph::Order order;
  Layout layout;
  Nesting nesting;
  DominatorMemory dominators;
};

// Fills `flow` and `layout`. Throws Failure.
void lay_out(const Graph& client, const EngineOptions& options, const Recorder& recorder, Stages& stages);

// Fills `order` with the nodes that the entry reaches. Call it again after a change to the graph.
void find_live_blocks(Stages& stages);

// Numbers the live nodes in `layout`, and fills `nesting`. Returns false if a loop has several entries.
bool find_loops(Stages& stages);

}  // namespace reloop::structure
