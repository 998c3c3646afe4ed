#pragma once

#include "binaryen/lower.h"

namespace reloop::binaryen {

// Builds the tree of expressions that `plan` describes, in linear time. `label` is an i32 local.
BinaryenExpressionRef render(BinaryenModuleRef module, const Lowered& lowered, const Plan& plan,
                             BinaryenIndex label);

}  // namespace reloop::binaryen
