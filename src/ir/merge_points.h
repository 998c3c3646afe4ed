#pragma once

#include "ir/cfg.h"

namespace reloop::ir {

// For each block, the variables whose assignments may meet at its start. It may name more than are needed.
// Throws a Failure if there are more than `max_merges`, beyond a few for each value.
Buckets<std::uint32_t> find_merge_points(const Body& body, const Cfg& cfg,
                                         const graph::Dominators& dominators,
                                         const graph::DominatorPreorder& preorder, std::uint32_t max_merges);

}  // namespace reloop::ir
