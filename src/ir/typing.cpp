#include "ir/typing.h"

namespace reloop::ir {
namespace {

Typing call_typing(const Module& module, const Operation& call) {
  const Signature& callee = callee_signature(module, call);
  Typing typing(callee.params, is_tail_call(call.op) ? std::span<const Type>() : callee.results);
  if (info(call.op).immediate == Immediate::Indirect)
    typing.then(module.tables[call.table()].limits.address_type());
  if (info(call.op).immediate == Immediate::Type) typing.then(module.types.reference_to(call.type_index()));
  return typing;
}

// The length of a copy must fit both ends.
Typing copy_typing(const Limits& to, const Limits& from) {
  return Typing::taking(
      {to.address_type(), from.address_type(), to.is_64 && from.is_64 ? Type::I64 : Type::I32});
}

Typing memory_typing(const Module& module, const Operation& operation) {
  const Limits& limits = module.memories[operation.memory()].limits;
  const Type address = limits.address_type();
  switch (operation.op) {
    case Op::MemorySize: return Typing().giving(address);
    case Op::MemoryGrow: return Typing::taking({address}).giving(address);
    case Op::MemoryFill: return Typing::taking({address, Type::I32, address});
    case Op::MemoryCopy: return copy_typing(limits, module.memories[operation.source()].limits);
    default: break;
  }
  const OpInfo& row = info(operation.op);
  Typing typing = Typing::taking({address});
  for (unsigned i = 1; i < row.arity; ++i) typing.then(row.params[i]);
  return row.result == Type::Void ? typing : typing.giving(row.result);
}

Typing table_typing(const Module& module, const Operation& operation) {
  const TableDecl& table = module.tables[operation.table()];
  const Type address = table.limits.address_type();
  switch (operation.op) {
    case Op::TableGet: return Typing::taking({address}).giving(table.type);
    case Op::TableSet: return Typing::taking({address, table.type});
    case Op::TableSize: return Typing().giving(address);
    case Op::TableGrow: return Typing::taking({table.type, address}).giving(address);
    case Op::TableFill: return Typing::taking({address, table.type, address});
    case Op::TableCopy: return copy_typing(table.limits, module.tables[operation.source()].limits);
    default: return Typing::taking({address, Type::I32, Type::I32});
  }
}

Typing struct_typing(const Module& module, const Operation& operation) {
  const Type object = module.types.reference_to(operation.type_index());
  if (operation.op == Op::StructNewDefault) return Typing().giving(non_null(object));
  if (operation.op == Op::StructNew)
    return Typing(module.types.signature(operation.type_index()).params, {}).giving(non_null(object));
  const Type field = unpacked(accessed_field(module, operation).type);
  return operation.op == Op::StructSet ? Typing::taking({object, field})
                                       : Typing::taking({object}).giving(field);
}

Typing array_typing(const Module& module, const Operation& operation) {
  constexpr Type kIndex = Type::I32;
  const Type array = module.types.reference_to(operation.type_index());
  const Type element = unpacked(accessed_field(module, operation).type);
  switch (operation.op) {
    case Op::ArrayNew: return Typing::taking({element, kIndex}).giving(non_null(array));
    case Op::ArrayNewDefault: return Typing::taking({kIndex}).giving(non_null(array));
    case Op::ArrayNewFixed: return Typing().then(element, operation.length()).giving(non_null(array));
    case Op::ArrayNewData:
    case Op::ArrayNewElem: return Typing::taking({kIndex, kIndex}).giving(non_null(array));
    case Op::ArraySet: return Typing::taking({array, kIndex, element});
    case Op::ArrayFill: return Typing::taking({array, kIndex, element, kIndex});
    case Op::ArrayCopy:
      return Typing::taking({array, kIndex, module.types.reference_to(operation.source()), kIndex, kIndex});
    case Op::ArrayInitData:
    case Op::ArrayInitElem: return Typing::taking({array, kIndex, kIndex, kIndex});
    default: return Typing::taking({array, kIndex}).giving(element);
  }
}

Typing select_typing(Type type) { return Typing::taking({type, type, Type::I32}).giving(type); }

}  // namespace

Typing contextual_typing(const Module& module, const Operation& operation) {
  const OpInfo& row = info(operation.op);
  if (row.family == Family::Call) return call_typing(module, operation);
  if (row.family == Family::Struct) return struct_typing(module, operation);
  if (row.family == Family::Array) return array_typing(module, operation);
  if (row.has_addresses) {
    const bool is_of_table = !has_memarg(operation.op) && spaces_of(row.immediate).back() == Space::Table;
    return is_of_table ? table_typing(module, operation) : memory_typing(module, operation);
  }
  switch (operation.op) {
    case Op::Select: return select_typing(kOpenType);
    case Op::SelectTyped: return select_typing(operation.named_type());
    case Op::GlobalGet: return Typing().giving(module.globals[operation.global()].type);
    case Op::GlobalSet: return Typing::taking({module.globals[operation.global()].type});
    case Op::Throw: return {module.tag_values(operation.tag()), {}};
    case Op::ThrowRef: return Typing::taking({Type::ExnRef});
    case Op::RefNull: return Typing().giving(operation.named_type());
    case Op::RefFunc:
      return Typing().giving(
          non_null(module.types.reference_to(module.functions[operation.function()].type)));
    case Op::RefIsNull: return Typing::taking({kOpenType}).giving(Type::I32);
    case Op::RefAsNonNull: return Typing::taking({kOpenType}).giving(kOpenType);
    case Op::RefEq: return Typing::taking({Type::EqRef, Type::EqRef}).giving(Type::I32);
    case Op::RefTest: return Typing::taking({module.types.top_of(operation.named_type())}).giving(Type::I32);
    case Op::RefCast:
      return Typing::taking({module.types.top_of(operation.named_type())}).giving(operation.named_type());
    case Op::AnyConvertExtern: return Typing::taking({Type::ExternRef}).giving(Type::AnyRef);
    case Op::ExternConvertAny: return Typing::taking({Type::AnyRef}).giving(Type::ExternRef);
    case Op::RefI31: return Typing::taking({Type::I32}).giving(non_null(Type::I31Ref));
    case Op::I31GetS:
    case Op::I31GetU: return Typing::taking({Type::I31Ref}).giving(Type::I32);
    case Op::ArrayLen: return Typing::taking({Type::ArrayRef}).giving(Type::I32);
    default: return {};
  }
}

// Each instruction gives one value, whose expression starts where that of its first operand does.
std::vector<std::span<const Operation>> split_elements(const Module& module, const ElementSegment& segment) {
  std::vector<std::span<const Operation>> elements;
  for (const Operation& operation : segment.items) {
    const Operation* start = &operation;
    for (std::uint32_t left = typing_of(module, operation).operand_count(); left > 0; --left) {
      start = elements.back().data();
      elements.pop_back();
    }
    elements.emplace_back(start, &operation - start + 1);
  }
  return elements;
}

std::size_t count_elements(const Module& module, const ElementSegment& segment) {
  std::size_t count = segment.items.size();
  for (const Operation& operation : segment.items) count -= typing_of(module, operation).operand_count();
  return count;
}

}  // namespace reloop::ir
