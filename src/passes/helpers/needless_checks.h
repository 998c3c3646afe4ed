#pragma once

#include "passes/pass.h"

namespace reloop::passes {

// Removes a cast whose users all take its operand as well, if it cannot fail or the next thing to happen is
// the same trap. Removes the unused reads that cannot fail. `cannot_fail` has what only the place of an
// instruction shows. One walk backwards, which meets each value after all its uses.
void remove_needless_checks(const FunctionContext& context, const ValueMap<bool>& cannot_fail);

}  // namespace reloop::passes
