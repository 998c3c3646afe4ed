// Estimates how often edges are taken, from their weights and from the loops that they leave.
#pragma once

#include "graph/loops.h"

namespace reloop::graph {

// Turns the weights of each node's edges, numbered as in `graph`, into probabilities. Equal weights say
// nothing, so there the shape of the graph decides: loops are seldom left, and dead ends seldom entered (Ball
// and Larus, "Branch prediction for free", 1993). `traps` tells which dead ends are failures.
void estimate_probabilities(const Digraph& graph, const Order& order, const LoopForest& loops,
                            const std::vector<bool>& traps, std::vector<float>& weights);

// How often each node runs, relative to its neighbours: a fixed number of rounds of the flow equations. Every
// outermost loop starts afresh at 1, so that nothing fades away down a long function.
std::vector<float> estimate_frequencies(const Digraph& graph, const Order& order, const LoopForest& loops,
                                        const std::vector<float>& probabilities, bool is_rough = false);

}  // namespace reloop::graph
