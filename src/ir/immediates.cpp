// Whether the immediates of an instruction make sense in a module.
#include <algorithm>

#include "ir/statics.h"
#include "ir/typing.h"
#include "support/failure.h"
#include "support/wasm_limits.h"

namespace reloop::ir {
namespace {

using Cause = std::optional<std::string>;

std::string describe_unknown(const Module& module, Reference reference, const OpInfo& row) {
  const std::uint32_t count = module.size(reference.space);
  if (reference.space == Space::Memory && count == 0)
    return std::string(row.name) + " needs a memory, and the module has none";
  return "unknown " + std::string(name_of(reference.space)) + " " + std::to_string(reference.index) +
         ": the module has " + (count == 0 ? "none" : std::to_string(count));
}

Cause check_lane(const OpInfo& row, unsigned lane, unsigned lanes) {
  if (lane < lanes) return std::nullopt;
  return "lane " + std::to_string(lane) + " is out of range: " + std::string(row.name) + " has lanes 0 to " +
         std::to_string(lanes - 1);
}

Cause check_access(const Module& module, const Operation& operation, const OpInfo& row) {
  if (operation.memarg().offset > UINT32_MAX && !module.memories[operation.memory()].limits.is_64)
    return "the offset of " + std::string(row.name) + " is out of range for a 32-bit memory";
  const unsigned bytes = 1U << std::min<unsigned>(operation.memarg().align, 31);
  const bool is_atomic = row.family == Family::Atomic;
  if (bytes > row.width || (is_atomic && bytes != row.width)) {
    return "the alignment of " + std::string(row.name) + " must be " + (is_atomic ? "" : "at most ") +
           std::to_string(row.width);
  }
  if (row.immediate == Immediate::MemArg) return std::nullopt;
  return check_lane(row, operation.lane(), 16U / row.width);
}

Cause check_shuffle(const Operation& operation, const OpInfo& row) {
  for (const std::uint8_t lane : operation.vector()) {
    if (Cause cause = check_lane(row, lane, 32)) return cause;
  }
  return std::nullopt;
}

Cause check_holds(const Module& module, const std::string& holder, Type held, Type needed,
                  const OpInfo& row) {
  if (module.types.is_subtype(held, needed)) return std::nullopt;
  return "type mismatch: " + std::string(row.name) + " needs " + module.types.name_of(needed) + ", and " +
         holder + " holds " + module.types.name_of(held);
}

Cause check_table_holds(const Module& module, std::uint32_t table, Type needed, const OpInfo& row) {
  if (module.tables[table].type == needed) return std::nullopt;
  return check_holds(module, "table " + std::to_string(table), module.tables[table].type, needed, row);
}

Cause check_segment_holds(const Module& module, std::uint32_t segment, Type needed, const OpInfo& row) {
  return check_holds(module, "element segment " + std::to_string(segment), module.elements[segment].type,
                     needed, row);
}

Cause check_kind(const Module& module, std::uint32_t type, TypeKind needed, const OpInfo& row) {
  if (module.types[type].kind == needed) return std::nullopt;
  return "type mismatch: " + std::string(row.name) + " needs " + std::string(describe(needed)) +
         ", and type " + module.types.label(type) + " is " + std::string(describe(module.types[type].kind));
}

Cause check_has_zeros(const Module& module, std::uint32_t type, const OpInfo& row) {
  for (const Field& field : module.types[type].fields) {
    if (is_non_null(field.type)) {
      return std::string(row.name) + " has no zero for the " + module.types.name_of(field.type) +
             " in type " + module.types.label(type);
    }
  }
  return std::nullopt;
}

Cause check_field_access(const Module& module, const Operation& operation, const OpInfo& row) {
  const Field& field = accessed_field(module, operation);
  const auto complaint = [&](const std::string& problem) {
    const std::string which =
        row.family == Family::Array
            ? "each element"
            : "field " + (field.name.empty() ? std::to_string(operation.field()) : quote(field.name));
    return std::string(row.name) + ": " + which + " of type " + module.types.label(operation.type_index()) +
           " is " + problem;
  };
  const Op op = operation.op;
  if (row.effects.writes.has(State::Heap) && !field.is_mutable) return complaint("immutable");
  if ((op == Op::StructGet || op == Op::ArrayGet) && is_packed(field.type))
    return complaint(name_of(field.type) + ", so it is read with get_s or get_u");
  const bool extends =
      op == Op::StructGetS || op == Op::StructGetU || op == Op::ArrayGetS || op == Op::ArrayGetU;
  if (extends && !is_packed(field.type))
    return complaint(module.types.name_of(field.type) + ", and not i8 or i16");
  if (row.immediate == Immediate::TypeData && is_reference(field.type))
    return complaint(module.types.name_of(field.type) + ", which a data segment cannot hold");
  return std::nullopt;
}

Cause check_struct_operation(const Module& module, const Operation& operation, const OpInfo& row) {
  const std::uint32_t type = operation.type_index();
  if (Cause cause = check_kind(module, type, TypeKind::Struct, row)) return cause;
  if (operation.op == Op::StructNewDefault) return check_has_zeros(module, type, row);
  if (operation.op == Op::StructNew) return std::nullopt;
  if (operation.field() >= module.types[type].fields.size()) {
    return "unknown field " + std::to_string(operation.field()) + ": type " + module.types.label(type) +
           " has " + std::to_string(module.types[type].fields.size());
  }
  return check_field_access(module, operation, row);
}

Cause check_array_operation(const Module& module, const Operation& operation, const OpInfo& row) {
  if (Cause cause = check_kind(module, operation.type_index(), TypeKind::Array, row)) return cause;
  if (Cause cause = check_field_access(module, operation, row)) return cause;
  const Type element = accessed_field(module, operation).type;
  if (operation.op == Op::ArrayNewDefault) return check_has_zeros(module, operation.type_index(), row);
  if (operation.op == Op::ArrayNewFixed && operation.length() > kMaxFixedArray)
    return "engines allow array.new_fixed at most " + std::to_string(kMaxFixedArray) + " elements";
  if (row.immediate == Immediate::TypeElement)
    return check_segment_holds(module, operation.element(), element, row);
  if (operation.op != Op::ArrayCopy) return std::nullopt;
  const std::uint32_t source = operation.source();
  if (Cause cause = check_kind(module, source, TypeKind::Array, row)) return cause;
  return check_holds(module, "type " + module.types.label(source), module.types[source].fields[0].type,
                     element, row);
}

Cause check_typed_operation(const Module& module, const Operation& operation, const OpInfo& row) {
  if (row.family == Family::Struct) return check_struct_operation(module, operation, row);
  if (row.family == Family::Array) return check_array_operation(module, operation, row);
  return check_kind(module, operation.type_index(), TypeKind::Function, row);
}

Cause check_global(const Module& module, const Operation& operation) {
  const Global& global = module.globals[operation.global()];
  if (operation.op == Op::GlobalGet || global.is_mutable) return std::nullopt;
  return "global " + (global.name.empty() ? std::to_string(operation.global()) : quote(global.name)) +
         " is immutable";
}

}  // namespace

std::optional<std::string> check_immediates(const Module& module, const Operation& operation) {
  const OpInfo& row = info(operation.op);
  if (has_memarg(operation.op) && operation.memory() < module.memories.size())
    return check_access(module, operation, row);
  std::optional<Reference> unknown;
  operation.for_each_reference([&](Reference reference) {
    if (!unknown && reference.index >= module.size(reference.space)) unknown = reference;
  });
  if (unknown) return describe_unknown(module, *unknown, row);
  if (starts_with_type(operation.op)) return check_typed_operation(module, operation, row);
  switch (row.immediate) {
    case Immediate::Lane: return check_lane(row, operation.lane(), 16U / row.width);
    case Immediate::Static:
      if (operation.static_index() < module.statics.size()) return std::nullopt;
      return "unknown static " + std::to_string(operation.static_index());
    case Immediate::Slot:
      if (operation.slot_size() > kMostSlotBytes) return "a stack slot takes at most 1 GiB";
      return check_alignment(operation.slot_alignment());
    case Immediate::Shuffle: return check_shuffle(operation, row);
    case Immediate::Global: return check_global(module, operation);
    case Immediate::Indirect:
      if (Cause cause = check_typed_operation(module, operation, row)) return cause;
      return check_table_holds(module, operation.table(), Type::FuncRef, row);
    case Immediate::TwoTables:
      return check_table_holds(module, operation.source(), module.tables[operation.table()].type, row);
    case Immediate::ElementTable:
      return check_segment_holds(module, operation.element(), module.tables[operation.table()].type, row);
    case Immediate::RefType:
      if (is_non_null(operation.named_type()))
        return module.types.name_of(operation.named_type()) + " cannot be null, so it needs a value";
      [[fallthrough]];
    case Immediate::CastType:
      if (is_reference(operation.named_type())) return std::nullopt;
      return std::string(row.name) + " needs a reference type";
    case Immediate::SelectType:
      if (operation.named_type() != Type::Void) return std::nullopt;
      return "select needs a value type";
    default: return std::nullopt;
  }
}

}  // namespace reloop::ir
