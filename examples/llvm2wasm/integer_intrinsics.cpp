// The intrinsics for integers, each written once for every width.
#include "integer.h"
#include "intrinsics.h"

namespace llvm2wasm {
namespace {

Integer is_negative(const Integer& x) { return x.is(Predicate::ICMP_SLT, x.number(0)); }
Integer is_zero(const Integer& x) { return x.is(Predicate::ICMP_EQ, x.number(0)); }

// `name` is "popcnt", "clz" or "ctz".
Integer count_bits(Emitter& code, std::string_view name, const Integer& x) {
  Integer whole = x.filled(Sign::Unsigned);
  const unsigned spare = whole.bits() - x.bits();
  if (name == "ctz" && spare != 0)
    whole = whole | whole.number(llvm::APInt::getOneBitSet(whole.bits(), x.bits()));
  Parts counts = whole.apply(name);
  if (name == "clz") std::reverse(counts.begin(), counts.end());
  Integer total(code, std::min(whole.bits(), 64U), {counts[0]});
  for (unsigned i = 1; i < counts.size(); ++i) {
    // Zeros go on in a word only if they fill all those before it.
    const Integer more = total + Integer(code, 64, {counts[i]});
    total = name == "popcnt" ? more : total.is(Predicate::ICMP_EQ, total.number(64 * i)).choose(more, total);
  }
  return (name == "clz" ? total - total.number(spare) : total).resized(x.bits());
}

// Reverses the order of the groups of `unit` bits, by swapping ever larger neighbours.
Integer reversed(const Integer& x, unsigned unit) {
  const unsigned bits = llvm::bit_ceil(x.bits());
  Integer y = x.resized(bits);
  if (unit == 8 && bits == 32) {
    const Integer alternate = y.number(0x00ff00ff);
    y = (y & alternate).apply("rotr", y.number(8)) | (y.apply("rotl", y.number(8)) & alternate);
  } else {
    for (unsigned size = unit; size < bits; size *= 2) {
      const Integer lower = y.number(llvm::APInt::getSplat(bits, llvm::APInt::getLowBitsSet(2 * size, size)));
      const Integer raised = (y & lower) << y.number(size);
      y = raised | (y.shifted_right(y.number(size)) & lower);
    }
  }
  return y.shifted_right(y.number(bits - x.bits())).resized(x.bits());
}

// Shifts `high` and `low` as one number, and gives the half towards which they move.
Integer funnel_shift(Emitter& code, const llvm::IntrinsicInst& call, bool is_left) {
  const Integer high(code, call.getArgOperand(0));
  const Integer low(code, call.getArgOperand(1));
  const Integer given(code, call.getArgOperand(2));
  const unsigned bits = high.bits();
  if (call.getArgOperand(0) == call.getArgOperand(1) && (bits == 32 || bits == 64))
    return high.apply(is_left ? "rotl" : "rotr", given);
  const Integer count = given.remainder(given.number(bits), Sign::Unsigned);
  const Integer rest = count.number(bits - 1) - count;
  const Integer upper = is_left ? high << count : (high << high.number(1)) << rest;
  return upper | (is_left ? low.shifted_right(low.number(1)).shifted_right(rest) : low.shifted_right(count));
}

struct Checked {
  Integer result;
  Integer has_overflowed;
};

Checked checked_product(const Integer& a, const Integer& b, Sign sign) {
  if (!a.is_wide()) {
    const unsigned bits = llvm::bit_ceil(2 * a.bits());
    const Integer first = a.resized(bits, sign);
    const Integer exact = first * b.resized(bits, sign);
    const Integer result = exact.resized(a.bits());
    return {result, result.resized(bits, sign).is(Predicate::ICMP_NE, exact)};
  }
  // No type holds this product, so a division must undo it. That misses -1 times the least number.
  const Integer result = a * b;
  const Integer divisor = is_zero(a).choose(a.number(1), a);
  const Integer undone = result.quotient(divisor, sign);
  const Integer differs = undone.is(Predicate::ICMP_NE, is_zero(a).choose(result, b));
  if (sign == Sign::Unsigned) return {result, differs};
  return {result, differs | is_negative(a & b & result)};
}

Checked checked(const llvm::BinaryOpIntrinsic& call, const Integer& a, const Integer& b) {
  if (call.getBinaryOp() == llvm::Instruction::Mul) return checked_product(a, b, Sign{call.isSigned()});
  const bool adds = call.getBinaryOp() == llvm::Instruction::Add;
  const Integer result = adds ? a + b : a - b;
  if (!call.isSigned())
    return {result, adds ? result.is(Predicate::ICMP_ULT, a) : a.is(Predicate::ICMP_ULT, b)};
  // The result lies on the wrong side of `a`.
  const Integer has_fallen = result.is(adds ? Predicate::ICMP_SLT : Predicate::ICMP_SGT, a);
  return {result, has_fallen ^ is_negative(b)};
}

Integer saturated(const llvm::BinaryOpIntrinsic& call, const Integer& a, const Integer& b) {
  const auto [result, has_overflowed] = checked(call, a, b);
  if (!call.isSigned())
    return has_overflowed.choose(a.number(call.getBinaryOp() == llvm::Instruction::Add ? -1 : 0), result);
  const Integer most = a.number(llvm::APInt::getSignedMaxValue(a.bits()));
  const Integer least = a.number(llvm::APInt::getSignedMinValue(a.bits()));
  return has_overflowed.choose(is_negative(a).choose(least, most), result);
}

// -1, 0 or 1.
Integer three_way(const llvm::CmpIntrinsic& call, const Integer& a, const Integer& b) {
  const unsigned bits = call.getType()->getIntegerBitWidth();
  const Integer is_greater = a.is(call.getGTPredicate(), b).resized(bits);
  return is_greater - a.is(call.getLTPredicate(), b).resized(bits);
}

}  // namespace

std::optional<Parts> integer_intrinsic(Emitter& code, const llvm::IntrinsicInst& call) {
  const Integer a(code, call.getArgOperand(0));
  const auto second = [&] { return Integer(code, call.getArgOperand(1)); };
  if (const auto* extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&call))
    return a.is(extreme->getPredicate(), second()).choose(a, second());
  if (const auto* comparison = llvm::dyn_cast<llvm::CmpIntrinsic>(&call))
    return three_way(*comparison, a, second());
  if (const auto* sum = llvm::dyn_cast<llvm::SaturatingInst>(&call)) return saturated(*sum, a, second());
  if (const auto* operation = llvm::dyn_cast<llvm::WithOverflowInst>(&call)) {
    const auto [result, has_overflowed] = checked(*operation, a, second());
    Parts both = result;
    both.push_back(has_overflowed.low());
    return both;
  }
  switch (call.getIntrinsicID()) {
    case llvm::Intrinsic::abs: {
      const Integer negated = a.number(0) - a;
      return is_negative(a).choose(negated, a);
    }
    case llvm::Intrinsic::ctpop: return count_bits(code, "popcnt", a);
    case llvm::Intrinsic::ctlz: return count_bits(code, "clz", a);
    case llvm::Intrinsic::cttz: return count_bits(code, "ctz", a);
    case llvm::Intrinsic::bswap: return reversed(a, 8);
    case llvm::Intrinsic::bitreverse: return reversed(a, 1);
    case llvm::Intrinsic::fshl: return funnel_shift(code, call, true);
    case llvm::Intrinsic::fshr: return funnel_shift(code, call, false);
    default: return std::nullopt;
  }
}

}  // namespace llvm2wasm
