// The one function that each pass exports. table.cpp says what they do, and each file opens with how.
#pragma once

#include "passes/pass.h"

namespace reloop::passes {

Changed remove_unreachable(const FunctionContext& context);
Changed propagate_copies(const FunctionContext& context);
Changed remove_dead_code(const FunctionContext& context);

}  // namespace reloop::passes
