// What an instruction takes and gives in a module, and whether its immediates make sense there. Structural
// instructions (control flow, drop, local.*) are not covered: their types come from the function.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "ir/module.h"

namespace reloop::ir {

// In a Typing, stands for a type that the operands decide. Every place that has it has the same type.
// `select` is (open, open, i32) -> open, and `ref.is_null` is (open) -> i32.
inline constexpr Type kOpenType = Type::Void;

// Points into the opcode table or the module, so adding a type or a global invalidates it.
struct Typing {
  std::span<const Type> params;
  std::span<const Type> results;  // none for a tail call
  bool takes_table_slot = false;  // an indirect call has one more operand, an i32, after `params`

  [[nodiscard]] std::uint32_t operand_count() const { return size_of(params) + (takes_table_slot ? 1 : 0); }
  [[nodiscard]] Type operand(std::size_t i) const { return i < params.size() ? params[i] : Type::I32; }
};

// Whether `type` may stand for the open type of `op`.
constexpr bool may_fill_open_type(Op op, Type type) { return op != Op::RefIsNull || is_reference(type); }

// Why the immediates are wrong in this module, if they are: an index out of range, a missing memory, an
// alignment or lane too large, a write to an immutable global, tables of different types.
std::optional<std::string> check_immediates(const Module& module, const Operation& operation);

// The signature of what a call or tail call, direct or not, calls.
inline const Signature& callee_signature(const Module& module, const Operation& call) {
  return info(call.op).immediate == Immediate::Function ? module.signature(call.function())
                                                        : module.types[call.type_index()];
}

inline bool may_throw(const Module& module, const Operation& operation) {
  const OpInfo& row = info(operation.op);
  return row.effects.may_throw &&
         !(row.immediate == Immediate::Function && module.functions[operation.function()].never_throws);
}

// For the instructions whose row in the opcode table has no signature. Call `typing_of` instead.
Typing contextual_typing(const Module& module, const Operation& operation);

// The immediates must have passed check_immediates.
inline Typing typing_of(const Module& module, const Operation& operation) {
  const OpInfo& row = info(operation.op);
  if (!row.has_signature) return contextual_typing(module, operation);
  return {{row.params.data(), row.arity}, {&row.result, row.result == Type::Void ? 0U : 1U}};
}

// Another thread can grow a shared memory at any moment, so reading its size is an atomic access.
inline Effects effects_in(const Module& module, const Operation& operation) {
  const bool is_atomic = operation.op == Op::MemorySize && module.memories[operation.memory()].is_shared;
  return info(is_atomic ? Op::AtomicFence : operation.op).effects;
}

// A list of one type, in static storage.
std::span<const Type> list_of(Type type);

// For messages: "[i32, f64]".
std::string describe_types(std::span<const Type> types);

}  // namespace reloop::ir
