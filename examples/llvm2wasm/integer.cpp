#include "integer.h"

#include "calls.h"

namespace llvm2wasm {
namespace {

std::string_view comparison_name(Predicate predicate) {
  constexpr std::array<std::string_view, 10> kNames{"eq",   "ne",   "gt_u", "ge_u", "lt_u",
                                                    "le_u", "gt_s", "ge_s", "lt_s", "le_s"};
  return kNames[predicate - Predicate::FIRST_ICMP_PREDICATE];
}

}  // namespace

Integer Integer::number(const llvm::APInt& value) const {
  return with(value.getRawData()[0], is_wide() ? value.getRawData()[1] : 0);
}

Integer Integer::masked() const {
  if (spare_bits() == 0) return *this;
  const std::uint64_t mask = llvm::maskTrailingOnes<std::uint64_t>(bits_ % 64);
  return is_wide() ? with(low_, op("and", {high_, mask})) : with(op("and", {low_, mask}));
}

Integer Integer::filled(Sign sign) const {
  const unsigned spare = spare_bits();
  Integer result(*code_, bits_ + spare, low_, high_);
  if (spare == 0 || sign == Sign::Unsigned) return result;
  Operand& top = is_wide() ? result.high_ : result.low_;
  switch (bits_ % 64) {
    case 1: top = op("sub", {0, top}); break;
    case 8: top = op("extend8_s", {top}); break;
    case 16: top = op("extend16_s", {top}); break;
    default: top = op("shr_s", {op("shl", {top, spare}), spare});
  }
  return result;
}

Integer Integer::resized(unsigned bits, Sign sign) const {
  if (bits == bits_) return *this;
  const bool extends_sign = sign == Sign::Signed && bits > bits_;
  Integer result = extends_sign ? filled(sign) : *this;
  result.bits_ = bits;
  if (result.word() != word()) {
    const char* name = bits < bits_ ? "wrap_i64" : extends_sign ? "extend_i32_s" : "extend_i32_u";
    result.low_ = result.op(name, {result.low_});
  }
  if (result.is_wide() && !is_wide()) result.high_ = extends_sign ? result.op("shr_s", {result.low_, 63}) : 0;
  return bits < bits_ || extends_sign ? result.masked() : result;
}

Integer Integer::operator+(const Integer& other) const {
  const Operand low = op("add", {low_, other.low_});
  if (!is_wide()) return with(low).masked();
  const Operand carry = op("extend_i32_u", {op("lt_u", {low, low_})});
  return with(low, op("add", {op("add", {high_, other.high_}), carry})).masked();
}

Integer Integer::operator-(const Integer& other) const {
  const Operand low = op("sub", {low_, other.low_});
  if (!is_wide()) return with(low).masked();
  const Operand borrow = op("extend_i32_u", {op("lt_u", {low_, other.low_})});
  return with(low, op("sub", {op("sub", {high_, other.high_}), borrow})).masked();
}

Integer Integer::bitwise(std::string_view name, const Integer& other) const {
  const Operand low = op(name, {low_, other.low_});
  return with(low, is_wide() ? op(name, {high_, other.high_}) : 0);
}

// One instruction, or for two words a routine of compiler-rt.
Integer Integer::arithmetic(std::string_view name, const char* routine, const Integer& other,
                            Sign sign) const {
  const Integer a = filled(sign);
  const Integer b = other.filled(sign);
  if (!is_wide()) return with(op(name, {a.low_, b.low_}));
  llvm::Type* type = llvm::Type::getInt128Ty(code_->symbols.context());
  return {*code_, bits_,
          call_runtime(*code_, routine, type, {type, type}, {a.low_, a.high_, b.low_, b.high_})};
}

Integer Integer::operator*(const Integer& other) const {
  return arithmetic("mul", "__multi3", other, Sign::Unsigned).masked();
}

Integer Integer::quotient(const Integer& divisor, Sign sign) const {
  return sign == Sign::Signed ? arithmetic("div_s", "__divti3", divisor, sign).masked()
                              : arithmetic("div_u", "__udivti3", divisor, sign);
}

Integer Integer::remainder(const Integer& divisor, Sign sign) const {
  return sign == Sign::Signed ? arithmetic("rem_s", "__modti3", divisor, sign).masked()
                              : arithmetic("rem_u", "__umodti3", divisor, sign);
}

Operand Integer::is_below_64() const { return op("lt_u", {low_, 64}); }

// WebAssembly takes a count modulo 64. The bits that pass from one word to the other move in two steps, so
// that a count of 0 moves none.
Integer Integer::operator<<(const Integer& count) const {
  const Operand low = op("shl", {low_, count.low_});
  if (!is_wide()) return with(low).masked();
  const Operand passed = op("shr_u", {op("shr_u", {low_, 1}), op("xor", {count.low_, 63})});
  const Operand high = op("or", {op("shl", {high_, count.low_}), passed});
  return Integer(*code_, 1, count.is_below_64()).choose(with(low, high), with(0, low)).masked();
}

Integer Integer::shifted_right(const Integer& count, Sign sign) const {
  const bool is_signed = sign == Sign::Signed;
  const Integer x = filled(sign);
  const Operand top = op(is_signed ? "shr_s" : "shr_u", {is_wide() ? x.high_ : x.low_, count.low_});
  Integer result = with(top);
  if (is_wide()) {
    const Operand passed = op("shl", {op("shl", {x.high_, 1}), op("xor", {count.low_, 63})});
    const Operand low = op("or", {op("shr_u", {low_, count.low_}), passed});
    const Operand fill = is_signed ? op("shr_s", {x.high_, 63}) : 0;
    result = Integer(*code_, 1, count.is_below_64()).choose(with(low, top), with(top, fill));
  }
  return is_signed ? result.masked() : result;
}

Integer Integer::is(Predicate predicate, const Integer& other) const {
  const Sign sign{llvm::CmpInst::isSigned(predicate)};
  const Integer a = filled(sign);
  const Integer b = other.filled(sign);
  if (!is_wide()) return {*code_, 1, op(comparison_name(predicate), {a.low_, b.low_})};
  const Operand by_low =
      op(comparison_name(llvm::ICmpInst::getUnsignedPredicate(predicate)), {a.low_, b.low_});
  const Operand by_high = op(comparison_name(predicate), {a.high_, b.high_});
  return {*code_, 1, code_->select(Type::I32, op("eq", {a.high_, b.high_}), by_low, by_high)};
}

Integer Integer::choose(const Integer& then, const Integer& otherwise) const {
  const Operand low = code_->select(then.word(), low_, then.low_, otherwise.low_);
  return then.with(low, then.is_wide() ? code_->select(Type::I64, low_, then.high_, otherwise.high_) : 0);
}

}  // namespace llvm2wasm
