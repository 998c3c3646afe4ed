#pragma once

#include "ir/cfg.h"

namespace reloop::ir {

// For each block, the variables whose assignments may meet at its start. It may name more than are needed.
Buckets<std::uint32_t> find_merge_points(const Body& body, const Cfg& cfg,
                                         const graph::Dominators& dominators,
                                         const graph::DominatorPreorder& preorder);

}  // namespace reloop::ir
