// A clause of a try_table can only branch, and leaves its payload on the stack. So a handler's edge leads to
// a *landing*: a node that takes the payload, runs the edge's code, sets the label if it must, and goes on.
#pragma once

#include "structure/flow_graph.h"

namespace reloop::structure {

// Adds the landings to a reducible graph, which stays so. Returns whether it added any.
bool add_landings(FlowGraph& flow, const graph::Order& order);

}  // namespace reloop::structure
