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

Cause check_index(std::uint32_t index, std::size_t count, const char* kind) {
  if (index < count) return std::nullopt;
  return std::string("unknown ") + kind + " " + std::to_string(index) + ": the module has " +
         (count == 0 ? "none" : std::to_string(count));
}

Cause check_memory(const Module& module, const OpInfo& row) {
  if (!module.memories.empty()) return std::nullopt;
  return std::string(row.name) + " needs a memory, and the module has none";
}

Cause check_lane(const OpInfo& row, unsigned lane, unsigned lanes) {
  if (lane < lanes) return std::nullopt;
  return "lane " + std::to_string(lane) + " is out of range: " + std::string(row.name) + " has lanes 0 to " +
         std::to_string(lanes - 1);
}

Cause check_access(const Module& module, const Operation& operation, const OpInfo& row) {
  if (module.memories.empty()) return check_memory(module, row);
  const unsigned bytes = 1U << std::min<unsigned>(operation.align, 31);
  if (bytes > row.width || (row.is_atomic && bytes != row.width)) {
    return "the alignment of " + std::string(row.name) + " must be " + (row.is_atomic ? "" : "at most ") +
           std::to_string(row.width);
  }
  if (row.immediate == Immediate::MemArg) return std::nullopt;
  return check_lane(row, operation.lane, 16U / row.width);
}

Cause check_shuffle(const Operation& operation, const OpInfo& row) {
  for (unsigned i = 0; i < 16; ++i) {
    if (Cause cause = check_lane(row, operation.words[i / 4] >> (i % 4 * 8) & 0xff, 32)) return cause;
  }
  return std::nullopt;
}

Cause check_table_holds(const Module& module, std::uint32_t table, Type type, const OpInfo& row) {
  if (Cause cause = check_index(table, module.tables.size(), "table")) return cause;
  if (module.tables[table].type == type) return std::nullopt;
  return "type mismatch: " + std::string(row.name) + " needs a table of " + std::string(name_of(type)) +
         ", and table " + std::to_string(table) + " holds " + std::string(name_of(module.tables[table].type));
}

Cause check_global(const Module& module, const Operation& operation) {
  if (Cause cause = check_index(operation.index(), module.globals.size(), "global")) return cause;
  const Global& global = module.globals[operation.index()];
  if (operation.op == Op::GlobalGet || global.is_mutable) return std::nullopt;
  return "global " + (global.name.empty() ? std::to_string(operation.index()) : quote(global.name)) +
         " is immutable";
}

}  // namespace

std::span<const Type> list_of(Type type) { return pattern(type).subspan(1, 1); }

std::optional<std::string> check_immediates(const Module& module, const Operation& operation) {
  const OpInfo& row = info(operation.op);
  const std::uint32_t index = operation.index();
  switch (row.immediate) {
    case Immediate::MemArg:
    case Immediate::MemArgLane: return check_access(module, operation, row);
    case Immediate::Memory:
    case Immediate::TwoMemories: return check_memory(module, row);
    case Immediate::Lane: return check_lane(row, operation.lane, 16U / row.width);
    case Immediate::Shuffle: return check_shuffle(operation, row);
    case Immediate::Function: return check_index(index, module.functions.size(), "function");
    case Immediate::Global: return check_global(module, operation);
    case Immediate::Table: return check_index(index, module.tables.size(), "table");
    case Immediate::Element: return check_index(index, module.elements.size(), "element segment");
    case Immediate::Indirect:
      if (Cause cause = check_index(index, module.types.size(), "type")) return cause;
      return check_table_holds(module, operation.second(), Type::FuncRef, row);
    case Immediate::TwoTables:
      if (Cause cause = check_index(index, module.tables.size(), "table")) return cause;
      return check_table_holds(module, operation.second(), module.tables[index].type, row);
    case Immediate::ElementTable:
      if (Cause cause = check_index(index, module.elements.size(), "element segment")) return cause;
      return check_table_holds(module, operation.second(), module.elements[index].type, row);
    case Immediate::DataMemory:
      if (Cause cause = check_memory(module, row)) return cause;
      [[fallthrough]];
    case Immediate::Data: return check_index(index, module.data.size(), "data segment");
    case Immediate::RefType:
      if (index < kValueTypes && is_reference(static_cast<Type>(index))) return std::nullopt;
      return "ref.null needs a reference type";
    case Immediate::SelectType:
      if (index < kValueTypes) return std::nullopt;
      return "select needs a value type";
    default: return std::nullopt;
  }
}

Typing contextual_typing(const Module& module, const Operation& operation) {
  const std::uint32_t index = operation.index();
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
    case Op::SelectTyped:
      return {pattern(static_cast<Type>(index)).last(3), list_of(static_cast<Type>(index))};
    case Op::GlobalGet: return {{}, list_of(module.globals[index].type)};
    case Op::GlobalSet: return {list_of(module.globals[index].type), {}};
    case Op::TableGet: return {list_of(Type::I32), list_of(module.tables[index].type)};
    case Op::TableSet: return {pattern(module.tables[index].type).first(2), {}};
    case Op::TableGrow: return {pattern(module.tables[index].type).last(2), list_of(Type::I32)};
    case Op::TableFill: return {pattern(module.tables[index].type).first(3), {}};
    case Op::RefNull: return {{}, list_of(static_cast<Type>(index))};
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
