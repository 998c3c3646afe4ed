// Identities of integer arithmetic with two operands.
#include <bit>

#include "passes/helpers/algebra.h"
#include "passes/helpers/arithmetic.h"

namespace reloop::passes {
namespace {

// `x op c`, with the opcode as for i32.
class ArithmeticWithConstant {
 public:
  ArithmeticWithConstant(Rewriter& rewriter, Value inst, std::uint64_t c)
      : r_(rewriter),
        inst_(inst),
        type_(r_.body[inst].type),
        op_(narrow(r_.body[inst].op)),
        x_(r_.operand(inst, 0)),
        c_(c),
        width_(width_of(type_)),
        ones_(low_bits(width_)) {}

  bool simplify() {
    return remove() || combine_with_operand() || shorten() || ignore_high_bits(r_, inst_, 0, bits_read());
  }

 private:
  [[nodiscard]] bool is_shift() const { return ir::info(op_).shifts; }

  // How many of the low bits of `x` can reach the result.
  [[nodiscard]] int bits_read() const {
    if (op_ == Op::I32And) return 64 - std::countl_zero(c_);
    return op_ == Op::I32Shl ? width_ - static_cast<int>(c_ % width_) : width_;
  }

  bool become(Op op, Value x, std::uint64_t c) {
    return r_.become(inst_, ir::Operation::of(for_type(op, type_)), {x, r_.constant(type_, c)});
  }

  // The result is `x` or a constant.
  bool remove() {
    const std::uint64_t possible = low_bits(r_.significant_bits(x_));
    bool is_x = false;
    bool is_zero = false;
    switch (op_) {
      case Op::I32Mul:
        is_x = c_ == 1;
        is_zero = c_ == 0;
        break;
      case Op::I32DivS:
      case Op::I32DivU: is_x = c_ == 1; break;
      case Op::I32RemS: is_zero = c_ == 1 || c_ == ones_; break;
      case Op::I32RemU: is_zero = c_ == 1; break;
      case Op::I32And:
        is_x = (c_ & possible) == possible;
        is_zero = (c_ & possible) == 0;
        break;
      case Op::I32ShrU:
        is_x = c_ % width_ == 0;
        is_zero = possible >> c_ % width_ == 0;
        break;
      default: is_x = (is_shift() ? c_ % width_ : c_) == 0;
    }
    if (op_ == Op::I32Or && (c_ & possible) == possible) return r_.replace_by_bits(inst_, c_);
    return (is_x && r_.replace(inst_, x_)) || (is_zero && r_.replace_by_bits(inst_, 0));
  }

  // `x` is `y inner d`, or `d - y`.
  bool combine_with_operand() {
    const Op inner = narrow(r_.sole_op(x_));
    if (ir::info(inner).family != ir::Family::Arithmetic || ir::info(inner).arity != 2) return false;
    const Value y = r_.operand(x_, 0);
    const std::optional<std::uint64_t> d = r_.bits(r_.operand(x_, 1));
    const bool adds = op_ == Op::I32Add || op_ == Op::I32Sub;
    const std::uint64_t addend = op_ == Op::I32Add ? c_ : -c_;
    if (adds && inner == Op::I32Sub && r_.bits(y) && !d) {
      const Value sum = r_.constant(type_, *r_.bits(y) + addend);
      return r_.become(inst_, r_.body[x_], {sum, r_.operand(x_, 1)});
    }
    if (!d) return false;
    if (adds && inner == Op::I32Add) return become(Op::I32Add, y, addend + *d);
    if (adds && inner == Op::I32Sub) return become(Op::I32Add, y, addend - *d);
    if (inner == op_ && ir::info(op_).commutes)
      return become(op_, y, *evaluate(for_type(op_, type_), c_, *d));
    if ((op_ == Op::I32Shl && inner == Op::I32Mul) || (op_ == Op::I32Mul && inner == Op::I32Shl)) {
      const std::uint64_t factor = op_ == Op::I32Shl ? *d << c_ % width_ : c_ << *d % width_;
      return constant_bytes(type_, factor) <= constant_bytes(type_, c_) + constant_bytes(type_, *d) &&
             become(Op::I32Mul, y, factor);
    }
    if (op_ == Op::I32Shl && inner == Op::I32And) return scale_field(y, *d);
    return is_shift() && ir::info(inner).shifts && combine_shifts(inner, y, static_cast<int>(*d % width_));
  }

  // `(z >> 7 & 255) << 4`, a field of bits as an index, is `z >> 3 & 4080`.
  bool scale_field(Value shifted, std::uint64_t mask) {
    const std::uint64_t up = c_ % width_;
    if (narrow(r_.sole_op(shifted)) != Op::I32ShrU) return false;
    const std::uint64_t down = r_.bits(r_.operand(shifted, 1)).value_or(0) % width_;
    if (down < up || down == 0 || constant_bytes(type_, mask << up) > constant_bytes(type_, mask) + 2)
      return false;
    const Value z = r_.operand(shifted, 0);
    if (down == up) return become(Op::I32And, z, mask << up);
    r_.set_operand(shifted, 1, r_.constant(type_, down - up));
    r_.update_bounds(shifted);
    return become(Op::I32And, shifted, mask << up);
  }

  bool combine_shifts(Op inner, Value y, int first) {
    const auto second = static_cast<int>(c_ % width_);
    if (inner == op_ && first + second < width_) return become(op_, y, first + second);
    if (inner != Op::I32Shl || first != second) return false;
    const int kept = width_ - first;
    if (op_ == Op::I32ShrU && kept < 28) return become(Op::I32And, y, low_bits(kept));
    if (op_ != Op::I32ShrS || (kept != 8 && kept != 16 && kept != 32)) return false;
    Op extend = Op::I64Extend32S;
    if (kept == 8) extend = type_ == Type::I32 ? Op::I32Extend8S : Op::I64Extend8S;
    if (kept == 16) extend = type_ == Type::I32 ? Op::I32Extend16S : Op::I64Extend16S;
    return r_.may_use(extend) && r_.become(inst_, ir::Operation::of(extend), {y});
  }

  // The same work with a shorter constant or a quicker instruction.
  bool shorten() {
    const bool is_natural = r_.significant_bits(x_) < width_;
    if (std::has_single_bit(c_)) {
      const bool is_unsigned = is_natural && c_ <= ones_ >> 1;
      if (op_ == Op::I32Mul) return become(Op::I32Shl, x_, std::countr_zero(c_));
      if (op_ == Op::I32DivU || (op_ == Op::I32DivS && is_unsigned))
        return become(Op::I32ShrU, x_, std::countr_zero(c_));
      if ((op_ == Op::I32RemU && c_ <= ones_ >> 1) || (op_ == Op::I32RemS && is_unsigned))
        return become(Op::I32And, x_, c_ - 1);
    }
    if (is_shift() && c_ >= static_cast<std::uint64_t>(width_)) return become(op_, x_, c_ % width_);
    if (op_ == Op::I32ShrS && is_natural) return become(Op::I32ShrU, x_, c_);
    if (op_ == Op::I32Xor && c_ == 1 && type_ == Type::I32 && r_.significant_bits(x_) == 1) {
      return r_.become(inst_, ir::Operation::of(Op::I32Eqz), {x_});
    }
    if (op_ == Op::I32And) {
      // Bits that `x` cannot have are free to choose.
      const std::uint64_t possible = low_bits(r_.significant_bits(x_));
      for (const std::uint64_t mask : {c_ & possible, c_ | ~possible}) {
        if (constant_bytes(type_, mask) < constant_bytes(type_, c_)) return become(op_, x_, mask);
      }
    }
    if ((op_ == Op::I32Add || op_ == Op::I32Sub) && constant_bytes(type_, -c_) < constant_bytes(type_, c_)) {
      return become(op_ == Op::I32Add ? Op::I32Sub : Op::I32Add, x_, -c_);
    }
    return false;
  }

  Rewriter& r_;
  Value inst_;
  Type type_;
  Op op_;
  Value x_;
  std::uint64_t c_;
  int width_;
  std::uint64_t ones_;
};

// `x`, if `value` is `0 - x`.
Value negation_of(const Rewriter& r, Value value) {
  const bool negates = narrow(r.sole_op(value)) == Op::I32Sub && r.bits(r.operand(value, 0)) == 0;
  return negates ? r.operand(value, 1) : Value::None;
}

// x - x / c * c is the remainder, which is shorter but slower in V8. With a constant divisor, a division that
// can trap stays in its block.
bool make_remainder(Rewriter& r, Value inst) {
  const Value product = r.operand(inst, 1);
  const Op scale = narrow(r.sole_op(product));
  if (scale != Op::I32Mul && scale != Op::I32Shl) return false;
  const Value quotient = r.operand(product, 0);
  const Op division = narrow(r.sole_op(quotient));
  const std::optional<std::uint64_t> factor = r.bits(r.operand(product, 1));
  if ((division != Op::I32DivS && division != Op::I32DivU) || !factor ||
      r.operand(quotient, 0) != r.operand(inst, 0))
    return false;
  const Value divisor = r.operand(quotient, 1);
  const Op remainder = for_type(division == Op::I32DivS ? Op::I32RemS : Op::I32RemU, r.body[inst].type);
  return r.bits(divisor).value_or(0) != 0 && r.bits(divisor) == evaluate(r.body[product].op, 1, *factor) &&
         r.become(inst, ir::Operation::of(remainder), {r.operand(inst, 0), divisor});
}

bool simplify_sum(Rewriter& r, Value inst, bool subtracts) {
  const Value a = r.operand(inst, 0);
  const Value b = r.operand(inst, 1);
  const auto opposite = ir::Operation::of(for_type(subtracts ? Op::I32Add : Op::I32Sub, r.body[inst].type));
  if (const Value y = negation_of(r, b); y != Value::None) return r.become(inst, opposite, {a, y});
  if (const Value y = negation_of(r, a); y != Value::None && !subtracts)
    return r.become(inst, opposite, {b, y});
  // (x + b) - b, (b + x) - b and (x - b) + b are x.
  if (r.body[a].op != opposite.op) return false;
  if (r.operand(a, 1) == b) return r.replace(inst, r.operand(a, 0));
  return subtracts && r.operand(a, 0) == b && r.replace(inst, r.operand(a, 1));
}

}  // namespace

bool simplify_arithmetic(Rewriter& r, Value inst) {
  const Op op = narrow(r.body[inst].op);
  const Value a = r.operand(inst, 0);
  const Value b = r.operand(inst, 1);
  if (const std::optional<std::uint64_t> c = r.bits(b)) return ArithmeticWithConstant(r, inst, *c).simplify();
  if (r.bits(a) && ir::info(op).commutes) return r.become(inst, r.body[inst], {b, a});
  if (a == b && (op == Op::I32And || op == Op::I32Or)) return r.replace(inst, a);
  if (a == b && (op == Op::I32Sub || op == Op::I32Xor)) return r.replace_by_bits(inst, 0);
  if (op == Op::I32Sub && r.goal() != Goal::Speed && make_remainder(r, inst)) return true;
  if (op == Op::I32Add || op == Op::I32Sub) return simplify_sum(r, inst, op == Op::I32Sub);
  if (!ir::info(op).shifts) return false;
  if (r.bits(a) == 0) return r.replace(inst, a);
  // A shift masks its count by itself.
  const std::uint64_t mask = width_of(r.body[inst].type) - 1;
  return narrow(r.sole_op(b)) == Op::I32And && (r.bits(r.operand(b, 1)).value_or(0) & mask) == mask &&
         r.set_operand(inst, 1, r.operand(b, 0));
}

}  // namespace reloop::passes
