// What an instruction may do where it stands, and whether two of them touch the same place.
#pragma once

#include "ir/typing.h"
#include "passes/pass.h"

namespace reloop::passes {

using ir::State;
using ir::Trap;

// For `effects_of`: its rare cases.
ir::Effects refine_effects(const ir::Module& module, const ir::Body& body, Value inst);

// The effects of its opcode, less those that its operands and the module rule out: a division by 3 and a load
// from the memory's first pages do not trap, and an immutable global is a pure value. So is an immutable
// field, if the type of the reference rules out null.
inline ir::Effects effects_of(const ir::Module& module, const ir::Body& body, Value inst) {
  const ir::OpInfo& op = ir::info(body[inst].op);
  if (op.effects.is_pure() || op.family == ir::Family::Call) return op.effects;
  if (op.immediate == ir::Immediate::MemArg && !body.is_constant(body.operands(inst)[0])) return op.effects;
  return refine_effects(module, body, inst);
}

// Whether another thread may change what an instruction reads, at any moment.
bool reads_shared_memory(const ir::Module& module, const ir::Operation& operation);

// What a plain load or store, or a get or set of a global, a field or an element touches.
struct Access {
  State state = State::Memory;
  std::uint32_t index = 0;   // which memory or global, or the type of the object
  Value base = Value::None;  // None for a global, and for a constant address
  std::uint64_t offset = 0;  // in an object, which field or element
  std::uint32_t width = 1;
  Value element = Value::None;  // an index into an array that is no constant

  bool operator==(const Access&) const = default;
};

// Nothing for any other instruction.
std::optional<Access> access_of(const ir::Body& body, Value inst);

bool may_overlap(const ir::Module& module, const Access& a, const Access& b);

}  // namespace reloop::passes
