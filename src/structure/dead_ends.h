#pragma once

#include "graph/order.h"
#include "structure/flow_graph.h"

namespace reloop::structure {

// Gives predecessors their own copy of a shared block without successors, where that grows the function by no
// more than the options allow. Returns whether it copied any.
bool split_dead_ends(FlowGraph& flow, const graph::Order& order, const EngineOptions& options);

}  // namespace reloop::structure
