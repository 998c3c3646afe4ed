#pragma once

#include "structure/draft.h"
#include "structure/flow_graph.h"

namespace reloop::structure {

// Puts the code of every block with handlers inside Try scopes, and shares those where it can.
void add_try_scopes(const FlowGraph& flow, Draft& draft);

}  // namespace reloop::structure
