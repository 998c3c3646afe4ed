// Arithmetic on integers of any width up to 128 bits. Each operation emits its code.
#pragma once

#include "emitter.h"

namespace llvm2wasm {

using Predicate = llvm::CmpInst::Predicate;

enum class Sign : bool { Unsigned, Signed };

// It lies in one word, an i32 or an i64, or in two i64. The bits beyond its width are zero, and reloop
// removes the masks that this takes wherever they make no difference.
class Integer {
 public:
  Integer(Emitter& code, unsigned bits, Operand low, Operand high = 0)
      : code_(&code), bits_(bits), low_(low), high_(high) {}
  Integer(Emitter& code, unsigned bits, const Parts& parts)
      : Integer(code, bits, parts[0], bits > 64 ? parts[1] : 0) {}
  // An integer or a pointer.
  Integer(Emitter& code, const llvm::Value* value)
      : Integer(code, bits_of(value->getType()), code.parts(value)) {}

  static unsigned bits_of(const llvm::Type* type) {
    return type->isPointerTy() ? 32 : type->getScalarSizeInBits();
  }

  [[nodiscard]] unsigned bits() const { return bits_; }
  [[nodiscard]] bool is_wide() const { return bits_ > 64; }
  [[nodiscard]] Operand low() const { return low_; }
  operator Parts() const { return is_wide() ? Parts{low_, high_} : Parts{low_}; }

  // A constant of the same width.
  [[nodiscard]] Integer number(const llvm::APInt& value) const;
  [[nodiscard]] Integer number(std::int64_t value) const { return number(llvm::APInt(bits_, value, true)); }

  // For words that come from elsewhere: clears their bits beyond the width.
  [[nodiscard]] Integer masked() const;
  [[nodiscard]] Integer resized(unsigned bits, Sign sign = Sign::Unsigned) const;
  // As wide as the words that it lies in.
  [[nodiscard]] Integer filled(Sign sign) const;

  Integer operator+(const Integer& other) const;
  Integer operator-(const Integer& other) const;
  Integer operator*(const Integer& other) const;
  Integer operator&(const Integer& other) const { return bitwise("and", other); }
  Integer operator|(const Integer& other) const { return bitwise("or", other); }
  Integer operator^(const Integer& other) const { return bitwise("xor", other); }
  Integer operator<<(const Integer& count) const;
  [[nodiscard]] Integer shifted_right(const Integer& count, Sign sign = Sign::Unsigned) const;
  [[nodiscard]] Integer quotient(const Integer& divisor, Sign sign) const;
  [[nodiscard]] Integer remainder(const Integer& divisor, Sign sign) const;
  // One that fills one word, with an instruction such as "clz" or "rotl" applied to it.
  [[nodiscard]] Integer apply(std::string_view name) const { return with(op(name, {low_})); }
  [[nodiscard]] Integer apply(std::string_view name, const Integer& other) const {
    return with(op(name, {low_, other.low_}));
  }

  // The result has one bit.
  [[nodiscard]] Integer is(Predicate predicate, const Integer& other) const;
  // For one of one bit.
  [[nodiscard]] Integer choose(const Integer& then, const Integer& otherwise) const;

 private:
  [[nodiscard]] Type word() const { return bits_ <= 32 ? Type::I32 : Type::I64; }
  [[nodiscard]] unsigned spare_bits() const { return (is_wide() ? 128 : bits_ > 32 ? 64 : 32) - bits_; }
  [[nodiscard]] Integer with(Operand low, Operand high = 0) const { return {*code_, bits_, low, high}; }
  [[nodiscard]] Operand op(std::string_view name, std::initializer_list<Operand> operands) const {
    return code_->op(word(), name, operands);
  }
  [[nodiscard]] Integer bitwise(std::string_view name, const Integer& other) const;
  [[nodiscard]] Integer arithmetic(std::string_view name, const char* routine, const Integer& other,
                                   Sign sign) const;
  [[nodiscard]] Operand is_below_64() const;

  Emitter* code_;
  unsigned bits_;
  Operand low_;
  Operand high_;
};

}  // namespace llvm2wasm
