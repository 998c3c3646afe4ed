#pragma once

#include "passes/pass.h"

namespace reloop::passes {

// Sets each Function::never_throws.
// A function never throws until something shows that it may, so recursion alone does not count. Imports may.
void find_functions_that_never_throw(const ModuleContext& context);

}  // namespace reloop::passes
