// Masks and constants with bits that nothing looks at. A front end leaves many where it keeps a narrow
// integer in a wide one.
#include "passes/helpers/algebra.h"
#include "passes/helpers/arithmetic.h"

namespace reloop::passes {
namespace {

// The operand, if `value` only changes its bits from `count` on; and else `value` itself.
Value unmasked(const Rewriter& r, Value value, int count) {
  switch (narrow(r.sole_op(value))) {
    case Op::I32And:
      return (~r.bits(r.operand(value, 1)).value_or(0) & low_bits(count)) == 0 ? r.operand(value, 0) : value;
    case Op::I32Extend8S: return count <= 8 ? r.operand(value, 0) : value;
    case Op::I32Extend16S: return count <= 16 ? r.operand(value, 0) : value;
    default: return value;
  }
}

// The same low bits, in a shorter form if there is one.
Value shortened(Rewriter& r, Value value, int count) {
  const std::optional<std::uint64_t> bits = r.bits(value);
  if (!bits) return unmasked(r, value, count);
  const Type type = r.body[value].type;
  const std::uint64_t negative = *bits | ~low_bits(count);
  return constant_bytes(type, negative) < constant_bytes(type, *bits) ? r.constant(type, negative) : value;
}

// How many of its operands, from the first, decide the low bits of the result by their own low bits alone.
std::size_t operands_that_carry_upwards(Op op) {
  switch (narrow(op)) {
    case Op::I32Add:
    case Op::I32Sub:
    case Op::I32Mul:
    case Op::I32Or:
    case Op::I32Xor:
    case Op::Select: return 2;
    case Op::I32Shl: return 1;
    default: return 0;
  }
}

}  // namespace

bool ignore_high_bits(Rewriter& r, Value inst, std::size_t position, int count) {
  const Value value = r.operand(inst, position);
  if (count == 0 || count >= width_of(r.body[value].type)) return false;
  if (const Value bare = unmasked(r, value, count); bare != value) return r.set_operand(inst, position, bare);
  bool has_changed = false;
  for (std::size_t i = 0; i < operands_that_carry_upwards(r.sole_op(value)); ++i) {
    const Value shorter = shortened(r, r.operand(value, i), count);
    if (shorter != r.operand(value, i)) has_changed = r.set_operand(value, i, shorter);
  }
  if (has_changed) r.update_bounds(value);
  return has_changed;
}

// For a byte `x`, `(x - 48 & 255) < 10` is `x - 48 < 10`: what is below 48 wraps round to a large number
// either way.
bool unmask_range_test(Rewriter& r, Value comparison) {
  const ir::OpInfo& op = ir::info(r.body[comparison].op);
  const Value masked = r.operand(comparison, 0);
  if (op.is_signed || r.sole_op(masked) != Op::I32And) return false;
  const Value sum = r.operand(masked, 0);
  const std::uint64_t values = r.bits(r.operand(masked, 1)).value_or(UINT32_MAX) + 1;
  const Op inner = r.sole_op(sum);
  if ((inner != Op::I32Add && inner != Op::I32Sub) || !std::has_single_bit(values) || values > INT32_MAX)
    return false;
  const std::optional<std::uint64_t> step = r.bits(r.operand(sum, 1));
  if (!step || low_bits(r.significant_bits(r.operand(sum, 0))) >= values) return false;

  const std::uint64_t first = (inner == Op::I32Sub ? *step : -*step) % values;
  const bool includes_bound = op.relation.if_less == op.relation.if_equal;
  const std::uint64_t length = *r.bits(r.operand(comparison, 1)) + (includes_bound ? 1 : 0);
  if (first + length > values) return false;
  r.become(sum, ir::Operation::of(Op::I32Add), {r.operand(sum, 0), r.constant(Type::I32, -first)});
  r.update_bounds(sum);
  return r.set_operand(comparison, 0, sum);
}

}  // namespace reloop::passes
