// Conversions that undo each other or that a load or store can do, and the offsets of accesses.
#include "passes/helpers/algebra.h"
#include "passes/helpers/arithmetic.h"
#include "passes/helpers/cost.h"

namespace reloop::passes {
namespace {

// `outer` applied to the result of `inner` is `both`. The access keeps its width, and so its traps.
struct Fusion {
  Op inner;
  Op outer;
  Op both;  // Nop: they cancel
};

constexpr Fusion kFusions[] = {
    {Op::I64ExtendI32S, Op::I32WrapI64, Op::Nop},
    {Op::I64ExtendI32U, Op::I32WrapI64, Op::Nop},
    {Op::I32ReinterpretF32, Op::F32ReinterpretI32, Op::Nop},
    {Op::F32ReinterpretI32, Op::I32ReinterpretF32, Op::Nop},
    {Op::I64ReinterpretF64, Op::F64ReinterpretI64, Op::Nop},
    {Op::F64ReinterpretI64, Op::I64ReinterpretF64, Op::Nop},
    {Op::F32Neg, Op::F32Neg, Op::Nop},
    {Op::F64Neg, Op::F64Neg, Op::Nop},
    {Op::F32Neg, Op::F32Abs, Op::F32Abs},
    {Op::F64Neg, Op::F64Abs, Op::F64Abs},
    {Op::I32WrapI64, Op::I64ExtendI32S, Op::I64Extend32S},
    {Op::I32Extend8S, Op::I32Extend8S, Op::I32Extend8S},
    {Op::I32Extend16S, Op::I32Extend16S, Op::I32Extend16S},

    {Op::I32Load, Op::I64ExtendI32S, Op::I64Load32S},
    {Op::I32Load, Op::I64ExtendI32U, Op::I64Load32U},
    {Op::I32Load8S, Op::I64ExtendI32S, Op::I64Load8S},
    {Op::I32Load8U, Op::I64ExtendI32U, Op::I64Load8U},
    {Op::I32Load16S, Op::I64ExtendI32S, Op::I64Load16S},
    {Op::I32Load16U, Op::I64ExtendI32U, Op::I64Load16U},
    {Op::I32Load8S, Op::I32Extend8S, Op::I32Load8S},
    {Op::I32Load8U, Op::I32Extend8S, Op::I32Load8S},
    {Op::I32Load16S, Op::I32Extend16S, Op::I32Load16S},
    {Op::I32Load16U, Op::I32Extend16S, Op::I32Load16S},
    {Op::I32Load, Op::F32ReinterpretI32, Op::F32Load},
    {Op::I64Load, Op::F64ReinterpretI64, Op::F64Load},
    {Op::F32Load, Op::I32ReinterpretF32, Op::I32Load},
    {Op::F64Load, Op::I64ReinterpretF64, Op::I64Load},

    {Op::I32WrapI64, Op::I32Store, Op::I64Store32},
    {Op::I32WrapI64, Op::I32Store8, Op::I64Store8},
    {Op::I32WrapI64, Op::I32Store16, Op::I64Store16},
    {Op::I64ExtendI32S, Op::I64Store32, Op::I32Store},
    {Op::I64ExtendI32U, Op::I64Store32, Op::I32Store},
    {Op::I32Extend8S, Op::I32Store8, Op::I32Store8},
    {Op::I32Extend16S, Op::I32Store8, Op::I32Store8},
    {Op::I32Extend16S, Op::I32Store16, Op::I32Store16},
    {Op::I32ReinterpretF32, Op::I32Store, Op::F32Store},
    {Op::I64ReinterpretF64, Op::I64Store, Op::F64Store},
    {Op::F32ReinterpretI32, Op::F32Store, Op::I32Store},
    {Op::F64ReinterpretI64, Op::F64Store, Op::I64Store},
};

std::optional<Op> fuse(Op inner, Op outer) {
  // Most stores are of a value that no conversion makes.
  if (inner == Op::Nop ||
      (ir::info(outer).family == ir::Family::Store && ir::info(inner).family != ir::Family::Conversion))
    return std::nullopt;
  for (const Fusion& fusion : kFusions) {
    if (fusion.inner == inner && fusion.outer == outer) return fusion.both;
  }
  return std::nullopt;
}

ir::Operation with_op(ir::Operation operation, Op op) {
  operation.op = op;
  return operation;
}

bool simplify_stored_value(Rewriter& r, Value store) {
  const Op op = r.body[store].op;
  const Value value = r.operand(store, 1);
  const auto become = [&](Op other, Value stored) {
    return r.become(store, with_op(r.body[store], other), {r.operand(store, 0), stored});
  };
  const int bytes = ir::info(op).width;
  const std::optional<std::uint64_t> bits = r.bits(value);
  if (!bits) {
    if (const std::optional<Op> both = fuse(r.sole_op(value), op)) return become(*both, r.operand(value, 0));
    return ir::is_integer(r.body[value].type) && ignore_high_bits(r, store, 1, 8 * bytes);
  }
  // The shortest constant with the stored bits is an integer that extends their sign.
  const int ignored = 64 - bytes * 8;
  const auto extended = static_cast<std::uint64_t>(static_cast<std::int64_t>(*bits << ignored) >> ignored);
  const Op integer_store = op == Op::F32Store ? Op::I32Store : op == Op::F64Store ? Op::I64Store : op;
  const Type type = ir::info(integer_store).params[1];
  return constant_bytes(type, extended) < operation_bytes(r.body[value]) &&
         become(integer_store, r.constant(type, extended));
}

// An access adds its offset without wrapping round, so only a sum that cannot wrap may move there.
bool simplify_address(Rewriter& r, Value access) {
  const Value address = r.operand(access, 0);
  if (r.body[address].type != Type::I32) return false;
  const std::uint64_t offset = r.body[access].memarg().offset;
  if (const std::optional<std::uint64_t> start = r.bits(address)) {
    const std::uint64_t sum = *start + offset;
    const int now = constant_bytes(Type::I32, *start) + unsigned_leb_bytes(offset);
    // Up to 63 fits in the shortest constant.
    const std::uint64_t base = unsigned_leb_bytes(sum - 63) < unsigned_leb_bytes(sum) ? 63 : 0;
    return sum <= UINT32_MAX && constant_bytes(Type::I32, base) + unsigned_leb_bytes(sum - base) < now &&
           r.set_address(access, r.constant(Type::I32, base), sum - base);
  }
  if (r.sole_op(address) != Op::I32Add) return false;
  const Value base = r.operand(address, 0);
  const std::optional<std::uint64_t> addend = r.bits(r.operand(address, 1));
  return addend && low_bits(r.significant_bits(base)) + *addend <= UINT32_MAX &&
         offset + *addend <= UINT32_MAX && r.set_address(access, base, offset + *addend);
}

}  // namespace

bool simplify_conversion(Rewriter& r, Value inst) {
  const Op op = r.body[inst].op;
  const Value x = r.operand(inst, 0);
  if (op == Op::I64ExtendI32S && r.significant_bits(x) < 32)
    return r.become(inst, ir::Operation::of(Op::I64ExtendI32U), {x});
  if (op == Op::I64ExtendI32U && r.sole_op(x) == Op::I32WrapI64 &&
      r.significant_bits(r.operand(x, 0)) <= 32) {
    return r.replace(inst, r.operand(x, 0));
  }
  if ((op == Op::I32Extend8S && r.significant_bits(x) < 8) ||
      (op == Op::I32Extend16S && r.significant_bits(x) < 16)) {
    return r.replace(inst, x);
  }
  if (narrow(op) == Op::I32Extend8S && ignore_high_bits(r, inst, 0, 8)) return true;
  if (narrow(op) == Op::I32Extend16S && ignore_high_bits(r, inst, 0, 16)) return true;
  const std::optional<Op> both = fuse(r.sole_op(x), op);
  if (!both || !r.may_use(*both)) return false;
  if (*both == Op::Nop) return r.replace(inst, r.operand(x, 0));
  if (ir::info(*both).effects.is_pure()) return r.become(inst, ir::Operation::of(*both), {r.operand(x, 0)});
  r.convert_load(x, *both);
  return r.replace(inst, x);
}

bool simplify_access(Rewriter& r, Value inst) {
  return simplify_address(r, inst) || (r.body[inst].type == Type::Void && simplify_stored_value(r, inst));
}

}  // namespace reloop::passes
