// Finds the functions that may be on the stack many times at once.
#pragma once

#include "passes/pass.h"

namespace reloop::passes {

// Gives each function that may be part of a recursion a budget by which its frame may grow. The recursion may
// be mutual, and may lead through a table or through the host.
void set_frame_budgets(const ModuleContext& context);

}  // namespace reloop::passes
