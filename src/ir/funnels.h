// A block with n predecessors that each assign a variable of their own needs n parameters, and so n²
// arguments. If the edges first meet a few at a time, in a tree of empty blocks, each variable is a parameter
// only along one path of that *funnel*, and n log n arguments do.
#pragma once

#include "ir/cfg.h"

namespace reloop::ir {

// `merged` has the variables that meet at each block. Adds funnels only if the arguments would far outweigh
// the code, and returns whether it did.
bool add_funnels(Body& body, const Cfg& cfg, const Buckets<std::uint32_t>& merged);

}  // namespace reloop::ir
