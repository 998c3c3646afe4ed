#pragma once

#include "ir/module.h"

namespace reloop::ir {

// For each function, its instructions that name a function, a type, a table or a segment, in order. Work on
// the whole module starts from these, so that the walk over all its code runs on `jobs` threads.
using Mentions = std::vector<std::vector<Value>>;
Mentions find_mentions(const Module& module, unsigned jobs);

}  // namespace reloop::ir
