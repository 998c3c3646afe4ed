// What the code and the initialisers of globals tell of the object that a reference leads to.
#pragma once

#include "passes/pass.h"

namespace reloop::passes {

inline bool is_cast(Op op) { return op == Op::RefCast || op == Op::RefAsNonNull; }

// The operand that makes an instruction trap if it is null, before it does anything else; or None. Casts are
// left out.
Value dereferenced_by(const ir::Body& body, Value inst);

// Whether it gives the same reference wherever it stands: a ref.func, or a read of an immutable global.
bool is_fixed_reference(const ir::Module& module, const ir::Inst& inst);

// An operand of an allocation: a value of the body, or else one instruction that has no operands.
struct Ingredient {
  Value value = Value::None;
  ir::Operation operation;
};

// The instruction that made a reference, in the body or in the initialiser of an immutable global.
class Maker {
 public:
  Maker(const ir::Module& module, const ir::Body& body, Value reference);

  // Nop for an imported global.
  [[nodiscard]] const ir::Operation& operation() const { return operation_; }
  [[nodiscard]] bool allocates() const { return ir::info(operation_.op).effects.allocates; }
  // The type that the object or the function has, and not merely a supertype of that.
  [[nodiscard]] std::optional<Type> exact_type() const;
  // Whether two references are equal, if that is known.
  [[nodiscard]] std::optional<bool> equals(const Maker& other) const;

  // What a field or an element starts as. That of a packed one may have further bits.
  [[nodiscard]] std::optional<Ingredient> item(std::uint64_t index) const;
  [[nodiscard]] std::optional<Ingredient> length() const;

 private:
  [[nodiscard]] std::optional<Ingredient> operand(std::uint32_t index) const;
  [[nodiscard]] bool has_element(std::uint64_t index) const;

  const ir::Module& module_;
  const ir::Body& body_;
  Value value_;
  std::uint32_t global_ = kNone;
  ir::Operation operation_;
};

// The bits that a read of a field of this type gives, after these were stored.
std::uint64_t bits_read(Op read, Type field, std::uint64_t stored);

}  // namespace reloop::passes
