// Finds the functions that may be on the stack many times at once.
#pragma once

#include "passes/pass.h"

namespace reloop::passes {

// Marks each function that may be part of a recursion as awaiting a budget by which its frame may grow. The
// recursion may be mutual, and may lead through a table or through the host.
void find_recursion(const ModuleContext& context);

// Gives a function the budget that it awaits, if any. `analyses` are those of its body.
void set_frame_budget(const ir::Body& body, Analyses& analyses, BodyMemo& memo);

}  // namespace reloop::passes
