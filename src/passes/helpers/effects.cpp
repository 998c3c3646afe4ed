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

// No engine refuses an array of this length.
constexpr std::uint64_t kShortArray = 10'000;

ir::Effects refine_gc_effects(const ir::Module& module, const ir::Body& body, Value inst) {
  ir::Effects effects = ir::info(body[inst].op).effects;
  const std::span<const Value> operands = body.operands(inst);
  const auto never_traps_if = [&](bool is_safe) {
    if (is_safe) effects.trap = Trap::Never;
    return effects;
  };
  const auto note_immutable = [&] {
    if (!ir::accessed_field(module, body[inst]).is_mutable) effects.reads = {};
  };
  switch (body[inst].op) {
    case Op::StructGet:
    case Op::StructGetS:
    case Op::StructGetU: note_immutable(); [[fallthrough]];
    case Op::StructSet:
    case Op::ArrayLen:
    case Op::I31GetS:
    case Op::I31GetU:
    case Op::RefAsNonNull: return never_traps_if(ir::is_non_null(body[operands[0]].type));
    case Op::ArrayGet:
    case Op::ArrayGetS:
    case Op::ArrayGetU: note_immutable(); return effects;
    case Op::ArrayNew:
    case Op::ArrayNewDefault:
      return never_traps_if(body.is_constant(operands.back()) && body[operands.back()].bits() <= kShortArray);
    case Op::RefCast:
      return never_traps_if(module.types.is_subtype(body[operands[0]].type, body[inst].named_type()));
    default: return effects;
  }
}

std::optional<Access> access_in_object(const ir::Body& body, Value inst) {
  const Op op = body[inst].op;
  const std::span<const Value> operands = body.operands(inst);
  if (ir::info(op).immediate == ir::Immediate::Field)
    return Access{State::Heap, body[inst].type_index(), operands[0], body[inst].field()};
  if (op != Op::ArrayGet && op != Op::ArrayGetS && op != Op::ArrayGetU && op != Op::ArraySet)
    return std::nullopt;
  Access access{State::Heap, body[inst].type_index(), operands[0]};
  if (body.is_constant(operands[1])) {
    access.offset = body[operands[1]].bits();
  } else {
    access.element = operands[1];
  }
  return access;
}

// An object has two types only if one is a subtype of the other.
bool may_overlap_in_objects(const ir::TypeStore& types, const Access& a, const Access& b) {
  if (a.offset != b.offset && a.element == Value::None && b.element == Value::None) return false;
  const Type first = types.reference_to(a.index);
  const Type second = types.reference_to(b.index);
  return types.is_subtype(first, second) || types.is_subtype(second, first);
}

}  // namespace

ir::Effects refine_effects(const ir::Module& module, const ir::Body& body, Value inst) {
  const ir::OpInfo& op = ir::info(body[inst].op);
  if (op.feature == ir::Feature::Gc) return refine_gc_effects(module, body, inst);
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
  if (op.immediate != ir::Immediate::MemArg || op.family == ir::Family::Atomic)
    return op.feature == ir::Feature::Gc ? access_in_object(body, inst) : std::nullopt;
  const ir::MemArg memarg = body[inst].memarg();
  const Value address = body.operands(inst)[0];
  if (body.is_constant(address) && body[address].bits() <= UINT64_MAX - memarg.offset)
    return Access{State::Memory, memarg.memory, Value::None, body[address].bits() + memarg.offset, op.width};
  return Access{State::Memory, memarg.memory, address, memarg.offset, op.width};
}

bool may_overlap(const ir::Module& module, const Access& a, const Access& b) {
  if (a.state != b.state) return false;
  if (a.state == State::Heap) return may_overlap_in_objects(module.types, a, b);
  if (!may_be_same_entity(module, a, b)) return false;
  if (a.base != b.base) return true;
  return a.offset <= b.offset ? b.offset - a.offset < a.width : a.offset - b.offset < b.width;
}

}  // namespace reloop::passes
