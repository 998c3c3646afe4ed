// The weights of edges.
#pragma once

#include <algorithm>

#include "graph/loops.h"
#include "ir/cfg.h"

namespace reloop::ir {

// Passes add weights up. Below this cap, the sum over all the edges of a function is still a finite float.
inline float capped_weight(double weight) { return static_cast<float>(std::min(weight, 1e30)); }

// For each edge by its number, how likely its block is to take it: see graph/frequency.h.
std::vector<float> estimate_probabilities(const Body& body, const Cfg& cfg, const graph::LoopForest& loops);

}  // namespace reloop::ir
