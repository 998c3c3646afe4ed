#include "passes/helpers/effects.h"

namespace reloop::passes {
namespace {

constexpr std::uint64_t kPageBytes = 65536;

bool division_may_trap(const ir::Body& body, Value inst) {
  const Value divisor = body.operands(inst)[1];
  if (!body.is_constant(divisor)) return true;
  const std::uint64_t bits = body[divisor].bits();
  return bits == 0 || (body[inst].op == Op::I32DivS && bits == UINT32_MAX) ||
         (body[inst].op == Op::I64DivS && bits == UINT64_MAX);
}

}  // namespace

ir::Effects refine_effects(const ir::Module& module, const ir::Body& body, Value inst) {
  const Op op = body[inst].op;
  const ir::Effects effects = ir::info(op).effects;
  if (op == Op::GlobalGet) return module.globals[body[inst].index()].is_mutable ? effects : ir::kPure;
  if ((op >= Op::I32DivS && op <= Op::I32RemU) || (op >= Op::I64DivS && op <= Op::I64RemU)) {
    return division_may_trap(body, inst) ? effects : ir::kPure;
  }
  if (ir::info(op).immediate != ir::Immediate::MemArg) return effects;
  const std::optional<Place> place = place_of(body, inst);
  const bool in_bounds = place && place->start + place->size <= module.memories[0].limits.min * kPageBytes;
  return in_bounds ? effects & ~ir::kTraps : effects;
}

std::optional<Place> place_of(const ir::Body& body, Value inst) {
  const ir::Inst& access = body[inst];
  if (access.op == Op::GlobalGet || access.op == Op::GlobalSet)
    return Place{true, Value::None, access.index()};
  const ir::OpInfo& op = ir::info(access.op);
  if (op.immediate != ir::Immediate::MemArg || op.is_atomic) return std::nullopt;
  const Value address = body.operands(inst)[0];
  if (body.is_constant(address))
    return Place{false, Value::None, body[address].bits() + access.index(), op.width};
  return Place{false, address, access.index(), op.width};
}

bool may_overlap(const ir::Module& module, const Place& a, const Place& b) {
  if (a.is_global != b.is_global) return false;
  // The host may give one global for two imports.
  if (a.is_global && module.globals[a.start].import && module.globals[b.start].import) return true;
  return a.base != b.base || (a.start < b.start + b.size && b.start < a.start + a.size);
}

}  // namespace reloop::passes
