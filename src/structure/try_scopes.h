#pragma once

#include "structure/draft.h"
#include "structure/flow_graph.h"

namespace reloop::structure {

// Returns a draft in which the code of every block with handlers is inside Try scopes, shared where they can
// be.
Draft add_try_scopes(const FlowGraph& flow, const Draft& draft);

}  // namespace reloop::structure
