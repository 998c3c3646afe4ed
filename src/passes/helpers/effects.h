// What an instruction may do where it stands, and whether two of them touch the same place.
#pragma once

#include "passes/pass.h"

namespace reloop::passes {

// For `effects_of`: its rare cases. The address of an access must be a constant.
ir::Effects refine_effects(const ir::Module& module, const ir::Body& body, Value inst);

// The effects of its opcode, less those that its operands and the module rule out: a division by 3 and a load
// from the memory's first pages do not trap, and an immutable global is a pure value.
inline ir::Effects effects_of(const ir::Module& module, const ir::Body& body, Value inst) {
  const ir::OpInfo& op = ir::info(body[inst].op);
  if (op.effects == ir::kPure || op.effects == ir::kEveryEffect) return op.effects;
  if (op.immediate == ir::Immediate::MemArg && !body.is_constant(body.operands(inst)[0])) return op.effects;
  return refine_effects(module, body, inst);
}

// Whether an instruction with these effects must run even if nothing uses its results.
constexpr bool must_run(ir::Effects effects) { return (effects & (ir::kTraps | ir::kWrites)) != 0; }

// What a plain load or store, a global.get or a global.set touches.
struct Place {
  bool is_global = false;
  Value base = Value::None;  // None for a global, and for a constant address
  std::uint64_t start = 0;   // the offset from `base`, or the global's index
  std::uint32_t size = 1;

  bool operator==(const Place&) const = default;
};

// Nothing for any other instruction.
std::optional<Place> place_of(const ir::Body& body, Value inst);

bool may_overlap(const ir::Module& module, const Place& a, const Place& b);

}  // namespace reloop::passes
