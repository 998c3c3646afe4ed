// What an instruction takes and gives in a module, and whether its immediates make sense there. Structural
// instructions (control flow, drop, local.*) are not covered: their types come from the function.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>

#include "ir/module.h"

namespace reloop::ir {

// In a Typing, stands for a type that the operands decide. Every place that has it has the same type.
// `select` is (open, open, i32) -> open, and `ref.is_null` is (open) -> i32.
inline constexpr Type kOpenType = Type::Void;

// An operand may have any subtype of what this asks for.
class Typing {
 public:
  Typing() = default;
  // The lists must outlive it.
  Typing(std::span<const Type> params, std::span<const Type> results) : leading_(params), results_(results) {}
  static Typing taking(std::initializer_list<Type> params) {
    Typing typing;
    for (const Type type : params) typing.then(type);
    return typing;
  }

  // Adds an operand. No other may follow one that is repeated.
  Typing& then(Type param, std::uint32_t repeats = 1) {
    std::fill(trailing_.begin() + trailing_count_, trailing_.end(), param);
    trailing_count_ += repeats;
    return *this;
  }
  Typing& giving(Type result) {
    result_ = result;
    has_own_result_ = true;
    return *this;
  }
  Typing& giving_nothing() {
    results_ = {};
    has_own_result_ = false;
    return *this;
  }

  [[nodiscard]] std::uint32_t operand_count() const { return size_of(leading_) + trailing_count_; }
  [[nodiscard]] Type operand(std::size_t i) const {
    return i < leading_.size() ? leading_[i] : trailing_[std::min(i - leading_.size(), trailing_.size() - 1)];
  }
  // None for a tail call. The span may point into this Typing. See also `narrowed_result`.
  [[nodiscard]] std::span<const Type> results() const& {
    return has_own_result_ ? std::span(&result_, 1) : results_;
  }
  void results() && = delete;

 private:
  std::span<const Type> leading_;
  std::span<const Type> results_;
  std::array<Type, 5> trailing_{};
  std::uint32_t trailing_count_ = 0;
  Type result_ = Type::Void;
  bool has_own_result_ = false;
};

// Whether `type` may stand for the open type of `op`.
constexpr bool may_fill_open_type(Op op, Type type) {
  return (op != Op::RefIsNull && op != Op::RefAsNonNull) || is_reference(type);
}

// Whether the type of its result depends on that of its one operand.
constexpr bool narrows_result(Op op) {
  return op == Op::RefAsNonNull || op == Op::AnyConvertExtern || op == Op::ExternConvertAny;
}
// What such an instruction gives for an operand of this type.
constexpr Type narrowed_result(Op op, Type operand) {
  if (op == Op::RefAsNonNull) return non_null(operand);
  return with_nullness_of(operand, op == Op::AnyConvertExtern ? Type::AnyRef : Type::ExternRef);
}

// Why the immediates are wrong in this module, if they are: an index out of range, a missing memory, an
// alignment or lane too large, a write to what is immutable, a type of the wrong kind.
std::optional<std::string> check_immediates(const Module& module, const Operation& operation);

// The signature of what a call or tail call, direct or not, calls.
inline const Signature& callee_signature(const Module& module, const Operation& call) {
  return info(call.op).immediate == Immediate::Function ? module.signature(call.function())
                                                        : module.types.signature(call.type_index());
}

// What an instruction on a struct or an array accesses. That of array.copy is the destination's.
inline const Field& accessed_field(const Module& module, const Operation& access) {
  const bool is_of_struct = info(access.op).immediate == Immediate::Field;
  return module.types[access.type_index()].fields[is_of_struct ? access.field() : 0];
}

inline bool may_throw(const Module& module, const Operation& operation) {
  const OpInfo& row = info(operation.op);
  return row.effects.may_throw &&
         !(row.immediate == Immediate::Function && module.functions[operation.function()].never_throws);
}

// For the instructions whose row in the opcode table does not tell. Call `typing_of` instead.
Typing contextual_typing(const Module& module, const Operation& operation);

// The immediates must have passed check_immediates.
inline Typing typing_of(const Module& module, const Operation& operation) {
  const OpInfo& row = info(operation.op);
  const bool is_fixed =
      row.has_signature &&
      (!row.has_addresses || (has_memarg(operation.op) && !module.memories[operation.memory()].limits.is_64));
  if (!is_fixed) return contextual_typing(module, operation);
  return {{row.params.data(), row.arity}, {&row.result, row.result == Type::Void ? 0U : 1U}};
}

// Another thread can grow a shared memory at any moment, so reading its size is an atomic access.
inline Effects effects_in(const Module& module, const Operation& operation) {
  const bool is_atomic = operation.op == Op::MemorySize && module.memories[operation.memory()].is_shared;
  return info(is_atomic ? Op::AtomicFence : operation.op).effects;
}

// The constant expression of each element of a valid segment.
std::vector<std::span<const Operation>> split_elements(const Module& module, const ElementSegment& segment);
std::size_t count_elements(const Module& module, const ElementSegment& segment);

}  // namespace reloop::ir
