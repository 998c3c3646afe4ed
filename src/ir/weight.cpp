#include "ir/weight.h"

#include "graph/frequency.h"

namespace reloop::ir {

std::vector<float> estimate_probabilities(const Body& body, const Cfg& cfg, const graph::LoopForest& loops) {
  std::vector<float> weights;
  std::vector<bool> traps;
  for (const Block& block : body.blocks) {
    traps.push_back(block.exit == Exit::Unreachable);
    for (const Edge& edge : block.edges) weights.push_back(edge.weight);
  }
  graph::estimate_probabilities(cfg.graph, cfg.order, loops, traps, weights);
  return weights;
}

}  // namespace reloop::ir
