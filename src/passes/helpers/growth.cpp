#include "passes/helpers/growth.h"

#include "passes/helpers/cost.h"
#include "passes/helpers/queries.h"

namespace reloop::passes {
namespace {

// It leaves out the moves on edges and the labels of dispatchers, so that the budget errs on the small side.
std::int64_t least_bytes(const ir::Body& body) {
  const ValueMap<std::uint32_t> uses = count_uses(body);
  const auto operand_bytes = [&](Value value) {
    const bool stays_on_stack = uses[value] == 1 && body[value].op != Op::Param && !body.is_constant(value);
    return stays_on_stack ? 0 : push_bytes(body, value);
  };
  std::int64_t bytes = 1;
  for (const ir::Block& block : body.blocks) {
    for (const Value inst : block.code) {
      bytes += operation_bytes(body[inst]) + (uses[inst] > 1 ? kLocalBytes : 0);
      for (const Value operand : body.operands(inst)) bytes += operand_bytes(operand);
    }
    for (const Value operand : block.operands) bytes += operand_bytes(operand);
    if (block.edges.size() > 1) bytes += kScopeBytes + kBranchBytes + size_of(block.cases);
  }
  return bytes;
}

}  // namespace

GrowthBudget::GrowthBudget(const FunctionContext& context)
    : lowering_(*context.lowering),
      function_bytes_(static_cast<double>(least_bytes(context.body)) / (1 + lowering_.growth_spent)) {}

bool GrowthBudget::spend(std::int64_t bytes) {
  if (bytes <= 0) return true;
  const double spent = lowering_.growth_spent + static_cast<double>(bytes) / function_bytes_;
  if (spent > lowering_.engine.growth_budget) return false;
  lowering_.growth_spent = spent;
  return true;
}

}  // namespace reloop::passes
