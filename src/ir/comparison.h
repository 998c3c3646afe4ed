#pragma once

#include <optional>

#include "ir/opcode.h"

namespace reloop::ir {

// The scalar comparison that holds exactly when `op` does not. Of the floats' only eq and ne have one: a NaN
// fails both lt and ge.
std::optional<Op> negated_comparison(Op op);

}  // namespace reloop::ir
