// The growth budget of one function: the bytes that code generation may add to make it faster. Switches that
// become tests draw on it first, then joined tables, and the engine gets what is left for its copies.
#pragma once

#include "passes/pass.h"

namespace reloop::passes {

class GrowthBudget {
 public:
  explicit GrowthBudget(const FunctionContext& context);

  // Takes `bytes` out of the budget, or returns false if they do not fit. What adds no bytes always fits.
  bool spend(std::int64_t bytes);

 private:
  Lowering& lowering_;
  double function_bytes_;  // before any growth
};

}  // namespace reloop::passes
