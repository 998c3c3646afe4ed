#pragma once

#include "ir/analyses.h"

namespace reloop::ir {

inline constexpr std::uint32_t kMaxMerges = 10'000'000;  // see ir/merge_points.h

// Turns variable form into SSA form: removes unreachable blocks and every LocalGet and LocalSet, and adds the
// block parameters that merge a variable's assignments. A variable is zero until it is assigned, so a reader
// starts the entry by setting the variables that hold the function's parameters. Values are numbered anew.
//
// The body may mix variables with SSA values. So a pass that breaks dominance can put the values concerned
// into new variables, and call this to repair them.
void build_ssa(Body& body, std::uint32_t max_merges = kMaxMerges);

// The same into a new body. `body` is left empty, and keeps its memory for the next function, as `analyses`
// does.
Body take_as_ssa(Body& body, Analyses& analyses, std::uint32_t max_merges);

}  // namespace reloop::ir
