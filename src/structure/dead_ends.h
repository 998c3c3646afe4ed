// A *dead end* is a block without successors. Where several edges lead to a small one, copies of it are
// smaller than the branches to it.
#pragma once

#include "structure/flow_graph.h"
#include "structure/recorder.h"

namespace reloop::structure {

// Gives predecessors their own copy of a shared dead end, where that grows the function by no more than the
// options allow. The copies come last in `order`.
void split_dead_ends(FlowGraph& flow, graph::Order& order, const EngineOptions& options,
                     const Recorder& recorder);

}  // namespace reloop::structure
