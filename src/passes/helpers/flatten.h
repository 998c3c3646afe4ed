// Trades a branch for a little more work on one of its paths, where the code gets smaller by it.
#pragma once

#include "passes/pass.h"

namespace reloop::passes {

// Turns small pure diamonds and triangles into `select`, and two tests with a common target into one. Leaves
// the emptied blocks unreachable, and returns whether there were any.
bool flatten_branches(const FunctionContext& context);

}  // namespace reloop::passes
