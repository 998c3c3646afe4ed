// Arithmetic on integers of any width. Each operation emits its code.
#pragma once

#include "emitter.h"

namespace llvm2wasm {

using Predicate = llvm::CmpInst::Predicate;

enum class Sign : bool { Unsigned, Signed };

// It lies in *words*: one i32, or as many i64 as it takes, the lowest first. The bits beyond its width are
// zero, and reloop removes the masks that this takes wherever they make no difference.
class Integer {
 public:
  Integer(Emitter& code, unsigned bits, Parts words) : code_(&code), bits_(bits), words_(std::move(words)) {}
  // An integer or a pointer.
  Integer(Emitter& code, const llvm::Value* value)
      : Integer(code, bits_of(value->getType()), code.parts(value)) {}

  static unsigned bits_of(const llvm::Type* type) {
    return type->isPointerTy() ? 32 : type->getScalarSizeInBits();
  }

  [[nodiscard]] unsigned bits() const { return bits_; }
  [[nodiscard]] bool is_wide() const { return bits_ > 64; }
  [[nodiscard]] Operand low() const { return words_.front(); }
  operator Parts() const { return words_; }

  // A constant of the same width.
  [[nodiscard]] Integer number(const llvm::APInt& value) const { return with(words_of(value)); }
  [[nodiscard]] Integer number(std::int64_t value) const { return number(llvm::APInt(bits_, value, true)); }

  // For words that come from elsewhere: clears their bits beyond the width.
  [[nodiscard]] Integer masked() const;
  [[nodiscard]] Integer resized(unsigned bits, Sign sign = Sign::Unsigned) const;
  // As wide as the words that it lies in.
  [[nodiscard]] Integer filled(Sign sign) const;

  Integer operator+(const Integer& other) const { return sum("add", other); }
  Integer operator-(const Integer& other) const { return sum("sub", other); }
  Integer operator*(const Integer& other) const;
  Integer operator&(const Integer& other) const { return apply("and", other); }
  Integer operator|(const Integer& other) const { return apply("or", other); }
  Integer operator^(const Integer& other) const { return apply("xor", other); }
  Integer operator<<(const Integer& count) const;
  [[nodiscard]] Integer shifted_right(const Integer& count, Sign sign = Sign::Unsigned) const;
  [[nodiscard]] Integer quotient(const Integer& divisor, Sign sign) const;
  [[nodiscard]] Integer remainder(const Integer& divisor, Sign sign) const;
  // Applies an instruction, such as "clz" or "rotl", to each word.
  [[nodiscard]] Integer apply(std::string_view name) const;
  [[nodiscard]] Integer apply(std::string_view name, const Integer& other) const;

  // The result has one bit.
  [[nodiscard]] Integer is(Predicate predicate, const Integer& other) const;
  // For one of one bit.
  [[nodiscard]] Integer choose(const Integer& then, const Integer& otherwise) const;

 private:
  [[nodiscard]] Type word() const { return bits_ <= 32 ? Type::I32 : Type::I64; }
  [[nodiscard]] unsigned spare_bits() const { return (bits_ <= 32 ? 32 : 64 * words_.size()) - bits_; }
  [[nodiscard]] Integer with(Parts words) const { return {*code_, bits_, std::move(words)}; }
  [[nodiscard]] Operand op(std::string_view name, std::initializer_list<Operand> operands) const {
    return code_->op(word(), name, operands);
  }
  [[nodiscard]] Integer sum(std::string_view name, const Integer& other) const;
  [[nodiscard]] Integer arithmetic(std::string_view name, const char* routine, const Integer& other,
                                   Sign sign) const;
  void shift_words(Parts& words, Operand count, Operand fill) const;

  Emitter* code_;
  unsigned bits_;
  Parts words_;
};

}  // namespace llvm2wasm
