// What the compiler notes of each body before the passes run. A reader can take it while the body is still in
// the cache, which saves a walk through all the module's memory.
#pragma once

#include <vector>

#include "ir/module.h"
#include "ir/survey.h"

namespace reloop::ir {

// Each list has an item for each function.
struct Census {
  std::vector<Survey> surveys;
  std::vector<Features> features;

  explicit Census(const Module& module) : surveys(module.functions.size()), features(surveys.size()) {}

  // Threads may add different functions at once.
  void add(const Module& module, std::uint32_t function);

  // Whether any was given. It is too late to ask after the passes, which add up the weights of merged edges.
  [[nodiscard]] bool has_weights() const;
};

Census take_census(const Module& module, unsigned jobs);

}  // namespace reloop::ir
