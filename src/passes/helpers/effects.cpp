#include "passes/helpers/effects.h"

#include "support/wasm_limits.h"

namespace reloop::passes {
namespace {

bool division_may_trap(const ir::Body& body, Value inst) {
  const Value divisor = body.operands(inst)[1];
  if (!body.is_constant(divisor)) return true;
  const std::uint64_t bits = body[divisor].bits();
  return bits == 0 || (body[inst].op == Op::I32DivS && bits == UINT32_MAX) ||
         (body[inst].op == Op::I64DivS && bits == UINT64_MAX);
}

bool is_in_first_pages(const ir::Module& module, const Access& access) {
  const std::uint64_t size = module.memories[access.index].limits.min * kPageBytes;
  return access.base == Value::None && access.offset <= size && access.width <= size - access.offset;
}

// The host may give one memory or global for two imports.
bool may_be_same_entity(const ir::Module& module, const Access& a, const Access& b) {
  const auto is_imported = [&](std::uint32_t index) {
    return (a.state == State::Memory ? module.memories[index].import : module.globals[index].import)
        .has_value();
  };
  return a.index == b.index || (is_imported(a.index) && is_imported(b.index));
}

}  // namespace

ir::Effects refine_effects(const ir::Module& module, const ir::Body& body, Value inst) {
  const ir::OpInfo& op = ir::info(body[inst].op);
  ir::Effects effects = ir::effects_in(module, body[inst]);
  if (body[inst].op == Op::GlobalGet)
    return module.globals[body[inst].global()].is_mutable ? effects : ir::Effects();
  // The only arithmetic that has an effect is the division of integers.
  if (op.family == ir::Family::Arithmetic) return division_may_trap(body, inst) ? effects : ir::Effects();
  if (op.immediate != ir::Immediate::MemArg) return effects;
  const std::optional<Access> access = access_of(body, inst);
  if (access && is_in_first_pages(module, *access)) effects.trap = Trap::Never;
  return effects;
}

bool reads_shared_memory(const ir::Module& module, const ir::Operation& operation) {
  bool is_shared = false;
  operation.for_each_reference([&](ir::Reference reference) {
    is_shared |= reference.space == ir::Space::Memory && module.memories[reference.index].is_shared;
  });
  return is_shared && ir::info(operation.op).effects.reads.has(State::Memory);
}

std::optional<Access> access_of(const ir::Body& body, Value inst) {
  const ir::OpInfo& op = ir::info(body[inst].op);
  if (op.immediate == ir::Immediate::Global) return Access{State::Globals, body[inst].global()};
  if (op.immediate != ir::Immediate::MemArg || op.family == ir::Family::Atomic) return std::nullopt;
  const ir::MemArg memarg = body[inst].memarg();
  const Value address = body.operands(inst)[0];
  if (body.is_constant(address) && body[address].bits() <= UINT64_MAX - memarg.offset)
    return Access{State::Memory, memarg.memory, Value::None, body[address].bits() + memarg.offset, op.width};
  return Access{State::Memory, memarg.memory, address, memarg.offset, op.width};
}

bool may_overlap(const ir::Module& module, const Access& a, const Access& b) {
  if (a.state != b.state || !may_be_same_entity(module, a, b)) return false;
  if (a.base != b.base) return true;
  return a.offset <= b.offset ? b.offset - a.offset < a.width : a.offset - b.offset < b.width;
}

}  // namespace reloop::passes
