#pragma once

#include "ir/cfg.h"

namespace reloop::ir {

// Sends edges that have one target through a new block, and returns that.
BlockId funnel(Body& body, std::span<const EdgeRef> edges);

// A block with n predecessors that each assign a variable of their own needs n parameters, and so n²
// arguments. If the edges first meet a few at a time, in a tree of funnels, each variable is a parameter only
// along one path of the tree, and n log n arguments do.
//
// `merged` has the variables that meet at each block. Adds such trees only if the arguments would far
// outweigh the code, and returns whether it did.
bool add_funnels(Body& body, const Cfg& cfg, const Buckets<std::uint32_t>& merged);

}  // namespace reloop::ir
