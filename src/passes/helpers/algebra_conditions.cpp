// Identities of integer comparisons, conditions and `select`.
#include "passes/helpers/algebra.h"
#include "passes/helpers/arithmetic.h"

namespace reloop::passes {
namespace {

bool simplify_eqz(Rewriter& r, Value inst) {
  const Value x = r.operand(inst, 0);
  const Op inner = r.sole_op(x);
  const auto become = [&](Op op) {
    return r.become(inst, ir::Operation::of(op), {r.operand(x, 0), r.operand(x, 1)});
  };
  if (const std::optional<Op> negated = ir::negated_comparison(inner)) return become(*negated);
  if (narrow(inner) == Op::I32Sub || narrow(inner) == Op::I32Xor)
    return become(for_type(Op::I32Eq, r.body[x].type));
  if (inner == Op::I64ExtendI32S || inner == Op::I64ExtendI32U) {
    return r.become(inst, ir::Operation::of(Op::I32Eqz), {r.operand(x, 0)});
  }
  if (inner == Op::I32Eqz && r.significant_bits(r.operand(x, 0)) == 1)
    return r.replace(inst, r.operand(x, 0));
  if (r.body[x].type != Type::I32) return false;
  const Value simpler = simpler_condition(r, x);
  return simpler != x && r.set_operand(inst, 0, simpler);
}

// `x < c` is `x <= c - 1`, and so on. The caller has ruled out the `c` that would overflow.
bool shorten_bound(Rewriter& r, Value inst, std::uint64_t c) {
  const Value x = r.operand(inst, 0);
  const Type type = r.body[x].type;
  const ir::OpInfo& op = ir::info(r.body[inst].op);
  const bool is_strict = !op.relation.if_equal;
  const std::uint64_t other = is_strict == op.relation.if_less ? c - 1 : c + 1;
  const Op relaxed = ir::info(op.negated).mirrored;
  return constant_bytes(type, other) < constant_bytes(type, c) &&
         r.become(inst, ir::Operation::of(relaxed), {x, r.constant(type, other)});
}

bool simplify_equality(Rewriter& r, Value inst, std::uint64_t c) {
  const Value x = r.operand(inst, 0);
  const Type type = r.body[x].type;
  const bool is_eq = narrow(r.body[inst].op) == Op::I32Eq;
  if (c > low_bits(r.significant_bits(x))) return r.replace_by_bits(inst, is_eq ? 0 : 1);
  if (type == Type::I32 && r.significant_bits(x) == 1) {
    return is_eq == (c == 1) ? r.replace(inst, x) : r.become(inst, ir::Operation::of(Op::I32Eqz), {x});
  }
  if (is_eq && c == 0) return r.become(inst, ir::Operation::of(for_type(Op::I32Eqz, type)), {x});
  const Op inner = narrow(r.sole_op(x));
  if (inner != Op::I32Add && inner != Op::I32Sub && inner != Op::I32Xor) return false;
  const std::optional<std::uint64_t> d = r.bits(r.operand(x, 1));
  if (!d) return false;
  const std::uint64_t moved = inner == Op::I32Xor ? c ^ *d : c + (inner == Op::I32Sub ? *d : -*d);
  return r.become(inst, r.body[inst], {r.operand(x, 0), r.constant(type, moved)});
}

bool simplify_ordering(Rewriter& r, Value inst, std::uint64_t c) {
  const Value x = r.operand(inst, 0);
  const Type type = r.body[x].type;
  const Op op = narrow(r.body[inst].op);
  const auto holds_for = [&](std::uint64_t bits) { return *evaluate(r.body[inst].op, bits, c); };
  // The answer changes once at most between the least and the greatest `x`.
  const std::uint64_t ones = low_bits(width_of(type));
  const bool may_be_negative = ir::info(op).is_signed && r.significant_bits(x) == width_of(type);
  const std::uint64_t greatest = may_be_negative ? ones >> 1 : low_bits(r.significant_bits(x));
  const std::uint64_t least = may_be_negative ? greatest + 1 : 0;
  if (holds_for(least) == holds_for(greatest)) return r.replace_by_bits(inst, holds_for(least));
  if (!may_be_negative && holds_for(0) != holds_for(1)) {
    const Op test = for_type(holds_for(0) != 0 ? Op::I32Eq : Op::I32Ne, type);
    return r.become(inst, ir::Operation::of(test), {x, r.constant(type, 0)});
  }
  return unmask_range_test(r, inst) || shorten_bound(r, inst, c);
}

}  // namespace

Value simpler_condition(const Rewriter& r, Value condition) {
  const Op op = r.sole_op(condition);
  if (op == Op::I32Ne && r.bits(r.operand(condition, 1)) == 0) return r.operand(condition, 0);
  if (op == Op::I32Eqz && r.sole_op(r.operand(condition, 0)) == Op::I32Eqz)
    return r.operand(r.operand(condition, 0), 0);
  if ((op == Op::I32Extend8S || op == Op::I32Extend16S) &&
      r.significant_bits(r.operand(condition, 0)) <= (op == Op::I32Extend8S ? 8 : 16)) {
    return r.operand(condition, 0);
  }
  return condition;
}

bool simplify_comparison(Rewriter& r, Value inst) {
  const Op op = r.body[inst].op;
  if (narrow(op) == Op::I32Eqz) return simplify_eqz(r, inst);
  const Value a = r.operand(inst, 0);
  const Value b = r.operand(inst, 1);
  if (a == b) return r.replace_by_bits(inst, *evaluate(op, 0, 0));
  if (r.bits(a)) return r.become(inst, ir::Operation::of(ir::info(op).mirrored), {b, a});
  const std::optional<std::uint64_t> c = r.bits(b);
  if (!c) return false;
  return ir::info(op).commutes ? simplify_equality(r, inst, *c) : simplify_ordering(r, inst, *c);
}

bool simplify_select(Rewriter& r, Value inst) {
  const Value a = r.operand(inst, 0);
  const Value b = r.operand(inst, 1);
  const Value condition = r.operand(inst, 2);
  if (a == b) return r.replace(inst, a);
  if (const std::optional<std::uint64_t> c = r.bits(condition)) return r.replace(inst, *c != 0 ? a : b);
  if (const Value simpler = simpler_condition(r, condition); simpler != condition)
    return r.set_operand(inst, 2, simpler);
  // Two values that are both made on the stack may have to be made in their order.
  const auto is_stacked = [&](Value value) {
    return r.sole_op(value) != Op::Nop && r.sole_op(value) != Op::Param;
  };
  if (r.sole_op(condition) == Op::I32Eqz && !(is_stacked(a) && is_stacked(b))) {
    return r.become(inst, r.body[inst], {b, a, r.operand(condition, 0)});
  }
  if (r.body[inst].type != Type::I32) return false;
  const auto become = [&](Op op, Value x, Value y) { return r.become(inst, ir::Operation::of(op), {x, y}); };
  if (r.bits(a) == 0 && r.bits(b) == 1) return r.become(inst, ir::Operation::of(Op::I32Eqz), {condition});
  if (r.bits(a) == 1 && r.bits(b) == 0) return become(Op::I32Ne, condition, b);
  if (r.significant_bits(condition) != 1) return false;
  if (r.bits(b) == 0) return become(r.significant_bits(a) == 1 ? Op::I32And : Op::I32Mul, a, condition);
  return r.bits(a) == 1 && r.significant_bits(b) == 1 && become(Op::I32Or, b, condition);
}

}  // namespace reloop::passes
