// How likely each edge of a state machine is. The engine can guess that from a graph's shape, but only the
// code shows that a branch tests for the end of the input, or for one character of many.
#pragma once

#include "graph/loops.h"
#include "ir/cfg.h"

namespace reloop::wasm {

class BranchOdds {
 public:
  // Leaves a reducible body without odds: they would decide little there.
  void compute(const ir::Body& body, const ir::Cfg& cfg);

  // By edge number; or empty. Given weights are kept in proportion.
  [[nodiscard]] std::span<const float> probabilities() const { return probabilities_; }

 private:
  graph::Dominators dominators_;
  graph::LoopForest loops_;
  std::vector<float> probabilities_;
};

}  // namespace reloop::wasm
