// The opcode heuristic of Ball and Larus ("Branch prediction for free", 1993): a test that singles out one
// value, or very few, mostly fails.
#include "wasm/codegen/branch_odds.h"

#include <optional>

#include "ir/weight.h"

namespace reloop::wasm {
namespace {

using ir::Op;

// Whether a condition is likely to hold, if anything suggests it.
std::optional<bool> likely_outcome(const ir::Body& body, ir::Value condition) {
  constexpr std::uint64_t kFewValues = 4;
  const auto operands = body.operands(condition);
  const auto bound_is_low = [&] {
    return body.is_constant(operands[1]) && body[operands[1]].bits() < kFewValues;
  };
  // Zero is as common as anything else in a bit, or in what may be a truth value.
  const auto is_number = [&](ir::Value value) {
    const Op op = body[value].op;
    return op == Op::I32Add || op == Op::I32Sub;
  };
  const auto is_bit = [&] {
    return body[operands[0]].op == Op::I32And || body[operands[0]].op == Op::I64And;
  };
  switch (body[condition].op) {
    case Op::I32Eq:
    case Op::I64Eq: return is_bit() ? std::nullopt : std::optional(false);
    case Op::I32Ne:
    case Op::I64Ne: return is_bit() ? std::nullopt : std::optional(true);
    case Op::I32LtU:
    case Op::I32LeU: return bound_is_low() && !is_bit() ? std::optional(false) : std::nullopt;
    case Op::I32GtU:
    case Op::I32GeU: return bound_is_low() && !is_bit() ? std::optional(true) : std::nullopt;
    case Op::I32Eqz: return is_number(operands[0]) ? std::optional(false) : std::nullopt;
    default: return is_number(condition) ? std::optional(true) : std::nullopt;
  }
}

}  // namespace

void BranchOdds::compute(const ir::Body& body, const ir::Cfg& cfg) {
  probabilities_.clear();
  dominators_.compute(cfg.graph, cfg.order);
  if (dominators_.reducible()) return;
  loops_.compute(cfg.graph, cfg.order, dominators_);
  probabilities_ = ir::estimate_probabilities(body, cfg, loops_);

  constexpr float kOdds = 5;
  for (const BlockId id : cfg.order.nodes()) {
    const ir::Block& block = body.blocks[id];
    if (block.exit != ir::Exit::If || block.edges[0].weight != block.edges[1].weight) continue;
    const std::optional<bool> outcome = likely_outcome(body, block.operands[0]);
    if (!outcome) continue;
    float* const sides = &probabilities_[cfg.graph.first_edge[id]];
    sides[*outcome ? 0 : 1] *= kOdds;
    const float total = sides[0] + sides[1];
    sides[0] /= total;
    sides[1] /= total;
  }
}

}  // namespace reloop::wasm
