#include "passes/helpers/arithmetic.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "support/bits.h"

namespace reloop::passes {
namespace {

using Bits = std::optional<std::uint64_t>;

template <class Float>
using BitsOf = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;

template <class Float>
Float to_float(std::uint64_t bits) {
  return cast_bits<Float>(static_cast<BitsOf<Float>>(bits));
}

template <class Float>
Bits from_float(Float value) {
  if (std::isnan(value)) return std::nullopt;
  return cast_bits<BitsOf<Float>>(value);
}

template <class Unsigned>
Bits integer_op(Op op, Unsigned a, Unsigned b) {
  using Signed = std::make_signed_t<Unsigned>;
  const auto sa = static_cast<Signed>(a);
  const auto sb = static_cast<Signed>(b);
  const int shift = static_cast<int>(b % std::numeric_limits<Unsigned>::digits);
  if (b == 0 && ir::info(op).effects.may_trap()) return std::nullopt;
  switch (op) {
    case Op::I32Eqz: return a == 0;
    case Op::I32Eq: return a == b;
    case Op::I32Ne: return a != b;
    case Op::I32LtS: return sa < sb;
    case Op::I32LtU: return a < b;
    case Op::I32GtS: return sa > sb;
    case Op::I32GtU: return a > b;
    case Op::I32LeS: return sa <= sb;
    case Op::I32LeU: return a <= b;
    case Op::I32GeS: return sa >= sb;
    case Op::I32GeU: return a >= b;
    case Op::I32Clz: return std::countl_zero(a);
    case Op::I32Ctz: return std::countr_zero(a);
    case Op::I32Popcnt: return std::popcount(a);
    case Op::I32Add: return a + b;
    case Op::I32Sub: return a - b;
    case Op::I32Mul: return a * b;
    case Op::I32DivS:
      if (sa == std::numeric_limits<Signed>::min() && sb == -1) return std::nullopt;
      return static_cast<Unsigned>(sa / sb);
    case Op::I32DivU: return a / b;
    case Op::I32RemS: return static_cast<Unsigned>(sb == -1 ? 0 : sa % sb);
    case Op::I32RemU: return a % b;
    case Op::I32And: return a & b;
    case Op::I32Or: return a | b;
    case Op::I32Xor: return a ^ b;
    case Op::I32Shl: return a << shift;
    case Op::I32ShrS: return static_cast<Unsigned>(sa >> shift);
    case Op::I32ShrU: return a >> shift;
    case Op::I32Rotl: return std::rotl(a, shift);
    case Op::I32Rotr: return std::rotr(a, shift);
    default: return std::nullopt;
  }
}

template <class Float>
Bits float_op(Op op, std::uint64_t a_bits, std::uint64_t b_bits) {
  constexpr std::uint64_t kSign = std::uint64_t{1} << (sizeof(Float) * 8 - 1);
  const auto a = to_float<Float>(a_bits);
  const auto b = to_float<Float>(b_bits);
  switch (op) {
    case Op::F32Eq: return a == b;
    case Op::F32Ne: return a != b;
    case Op::F32Lt: return a < b;
    case Op::F32Gt: return a > b;
    case Op::F32Le: return a <= b;
    case Op::F32Ge: return a >= b;
    case Op::F32Abs: return a_bits & ~kSign;
    case Op::F32Neg: return a_bits ^ kSign;
    case Op::F32Copysign: return (a_bits & ~kSign) | (b_bits & kSign);
    case Op::F32Ceil: return from_float(std::ceil(a));
    case Op::F32Floor: return from_float(std::floor(a));
    case Op::F32Trunc: return from_float(std::trunc(a));
    case Op::F32Nearest: return from_float(std::nearbyint(a));
    case Op::F32Sqrt: return from_float(std::sqrt(a));
    case Op::F32Add: return from_float(a + b);
    case Op::F32Sub: return from_float(a - b);
    case Op::F32Mul: return from_float(a * b);
    case Op::F32Div: return from_float(a / b);
    default: break;
  }
  if (std::isunordered(a, b)) return std::nullopt;
  // Equal numbers differ at most in the sign of zero.
  if (a == b) return op == Op::F32Min ? a_bits | b_bits : a_bits & b_bits;
  return (a < b) == (op == Op::F32Min) ? a_bits : b_bits;
}

template <class Integer>
Bits truncate(double value, bool saturates) {
  using Limits = std::numeric_limits<Integer>;
  const double whole = std::trunc(value);
  const bool fits = whole >= static_cast<double>(Limits::min()) && whole < std::ldexp(1.0, Limits::digits);
  if (!fits && !saturates) return std::nullopt;
  if (std::isnan(value)) return 0;
  const Integer limit = value < 0 ? Limits::min() : Limits::max();
  return static_cast<std::make_unsigned_t<Integer>>(fits ? static_cast<Integer>(whole) : limit);
}

Bits float_to_integer(const ir::OpInfo& op, std::uint64_t bits) {
  const double value = op.params[0] == Type::F32 ? to_float<float>(bits) : to_float<double>(bits);
  const bool saturates = !op.effects.may_trap();
  const bool is_signed = op.is_signed;
  if (op.result == Type::I32) {
    return is_signed ? truncate<std::int32_t>(value, saturates) : truncate<std::uint32_t>(value, saturates);
  }
  return is_signed ? truncate<std::int64_t>(value, saturates) : truncate<std::uint64_t>(value, saturates);
}

Bits conversion(Op op, std::uint64_t a) {
  const auto as_i32 = static_cast<std::int32_t>(a);
  const auto as_i64 = static_cast<std::int64_t>(a);
  switch (op) {
    case Op::I32WrapI64: return a & UINT32_MAX;
    case Op::I32Extend8S: return static_cast<std::uint32_t>(static_cast<std::int8_t>(a));
    case Op::I32Extend16S: return static_cast<std::uint32_t>(static_cast<std::int16_t>(a));
    case Op::I64Extend8S: return static_cast<std::uint64_t>(static_cast<std::int8_t>(a));
    case Op::I64Extend16S: return static_cast<std::uint64_t>(static_cast<std::int16_t>(a));
    case Op::I64Extend32S:
    case Op::I64ExtendI32S: return static_cast<std::uint64_t>(as_i32);
    case Op::F32ConvertI32S: return from_float(static_cast<float>(as_i32));
    case Op::F32ConvertI64S: return from_float(static_cast<float>(as_i64));
    case Op::F32ConvertI32U:
    case Op::F32ConvertI64U: return from_float(static_cast<float>(a));
    case Op::F64ConvertI32S: return from_float(static_cast<double>(as_i32));
    case Op::F64ConvertI64S: return from_float(static_cast<double>(as_i64));
    case Op::F64ConvertI32U:
    case Op::F64ConvertI64U: return from_float(static_cast<double>(a));
    case Op::F32DemoteF64: return from_float(static_cast<float>(to_float<double>(a)));
    case Op::F64PromoteF32: return from_float(static_cast<double>(to_float<float>(a)));
    case Op::I64ExtendI32U:
    case Op::I32ReinterpretF32:
    case Op::I64ReinterpretF64:
    case Op::F32ReinterpretI32:
    case Op::F64ReinterpretI64: return a;
    default: return float_to_integer(ir::info(op), a);
  }
}

}  // namespace

[[gnu::noinline]] std::optional<std::uint64_t> evaluate(Op op, std::uint64_t a, std::uint64_t b) {
  const ir::Family family = ir::info(op).family;
  if (family == ir::Family::Conversion) return conversion(op, a);
  if (family != ir::Family::Arithmetic && family != ir::Family::Comparison) return std::nullopt;
  switch (ir::info(op).params[0]) {
    case Type::I32: return integer_op(op, static_cast<std::uint32_t>(a), static_cast<std::uint32_t>(b));
    case Type::I64: return integer_op(narrow(op), a, b);
    case Type::F32: return float_op<float>(op, a, b);
    default: return float_op<double>(narrow(op), a, b);
  }
}

[[gnu::noinline]] Value fold_constants(Editor& edit, Value inst, std::span<const Value> constants) {
  const ir::Body& body = edit.body();
  if (body[inst].op == Op::RefIsNull) return edit.constant(Type::I32, 1);  // the only constant reference
  const Bits bits = evaluate(body[inst].op, body[constants.front()].bits(), body[constants.back()].bits());
  return bits ? edit.constant(body[inst].type, *bits) : Value::None;
}

}  // namespace reloop::passes
