// For a debugger: a body in which each named variable stays a local of its own.
#pragma once

#include "ir/ssa.h"

namespace reloop::ir {

// As build_ssa, but the named variables keep their LocalGet and LocalSet instructions, each of which the body
// must have. No pass can move code in such a body; lowering and the code generator keep its order.
void build_ssa_around_named_locals(Body& body, std::uint32_t max_merges = kMaxMerges);

}  // namespace reloop::ir
