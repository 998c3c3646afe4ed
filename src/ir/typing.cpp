#include "ir/typing.h"

#include <algorithm>

#include "support/failure.h"

namespace reloop::ir {
namespace {

using Cause = std::optional<std::string>;

// For each type T, the list (i32, T, i32, T, T, i32). It holds every operand list that depends on one type.
constexpr auto kPatterns = [] {
  std::array<std::array<Type, 6>, kValueTypes + 1> patterns{};
  for (unsigned i = 0; i < patterns.size(); ++i) {
    const auto type = static_cast<Type>(i);
    patterns[i] = {Type::I32, type, Type::I32, type, type, Type::I32};
  }
  return patterns;
}();

std::span<const Type> pattern(Type type) { return kPatterns[index_of(type)]; }

Cause check_reference(const Module& module, Reference reference, const OpInfo& row) {
  const std::uint32_t count = module.size(reference.space);
  if (reference.index < count) return std::nullopt;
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

Cause check_access(const Operation& operation, const OpInfo& row) {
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

Cause check_table_holds(const Module& module, std::uint32_t table, Type type, const OpInfo& row) {
  if (module.tables[table].type == type) return std::nullopt;
  return "type mismatch: " + std::string(row.name) + " needs a table of " + std::string(name_of(type)) +
         ", and table " + std::to_string(table) + " holds " + std::string(name_of(module.tables[table].type));
}

Cause check_global(const Module& module, const Operation& operation) {
  const Global& global = module.globals[operation.global()];
  if (operation.op == Op::GlobalGet || global.is_mutable) return std::nullopt;
  return "global " + (global.name.empty() ? std::to_string(operation.global()) : quote(global.name)) +
         " is immutable";
}

}  // namespace

std::span<const Type> list_of(Type type) { return pattern(type).subspan(1, 1); }

std::optional<std::string> check_immediates(const Module& module, const Operation& operation) {
  const OpInfo& row = info(operation.op);
  Cause unknown;
  operation.for_each_reference([&](Reference reference) {
    if (!unknown) unknown = check_reference(module, reference, row);
  });
  if (unknown) return unknown;
  switch (row.immediate) {
    case Immediate::MemArg:
    case Immediate::MemArgLane: return check_access(operation, row);
    case Immediate::Lane: return check_lane(row, operation.lane(), 16U / row.width);
    case Immediate::Shuffle: return check_shuffle(operation, row);
    case Immediate::Global: return check_global(module, operation);
    case Immediate::Indirect: return check_table_holds(module, operation.table(), Type::FuncRef, row);
    case Immediate::TwoTables:
      return check_table_holds(module, operation.source(), module.tables[operation.table()].type, row);
    case Immediate::ElementTable:
      return check_table_holds(module, operation.table(), module.elements[operation.element()].type, row);
    case Immediate::RefType:
      if (is_reference(operation.named_type())) return std::nullopt;
      return "ref.null needs a reference type";
    case Immediate::SelectType:
      if (operation.named_type() != Type::Void) return std::nullopt;
      return "select needs a value type";
    default: return std::nullopt;
  }
}

Typing contextual_typing(const Module& module, const Operation& operation) {
  switch (operation.op) {
    case Op::Call:
    case Op::CallIndirect: {
      const Signature& callee = callee_signature(module, operation);
      return {callee.params, callee.results, operation.op == Op::CallIndirect};
    }
    case Op::ReturnCall:
    case Op::ReturnCallIndirect:
      return {callee_signature(module, operation).params, {}, operation.op == Op::ReturnCallIndirect};
    case Op::Select: return {pattern(kOpenType).last(3), list_of(kOpenType)};
    case Op::SelectTyped: return {pattern(operation.named_type()).last(3), list_of(operation.named_type())};
    case Op::GlobalGet: return {{}, list_of(module.globals[operation.global()].type)};
    case Op::GlobalSet: return {list_of(module.globals[operation.global()].type), {}};
    case Op::TableGet: return {list_of(Type::I32), list_of(module.tables[operation.table()].type)};
    case Op::TableSet: return {pattern(module.tables[operation.table()].type).first(2), {}};
    case Op::TableGrow: return {pattern(module.tables[operation.table()].type).last(2), list_of(Type::I32)};
    case Op::TableFill: return {pattern(module.tables[operation.table()].type).first(3), {}};
    case Op::RefNull: return {{}, list_of(operation.named_type())};
    case Op::Throw: return {module.tag_values(operation.tag()), {}};
    case Op::ThrowRef: return {list_of(Type::ExnRef), {}};
    case Op::RefIsNull: return {list_of(kOpenType), list_of(Type::I32)};
    default: return {};
  }
}

std::string describe_types(std::span<const Type> types) {
  std::string text = "[";
  for (const Type type : types) text.append(text.size() > 1 ? ", " : "").append(name_of(type));
  return text + "]";
}

}  // namespace reloop::ir
