#include <algorithm>

#include "ir/statics.h"
#include "ir/typing.h"
#include "ir/verify.h"
#include "support/failure.h"
#include "support/utf8.h"

namespace reloop::ir {
namespace {

void verify_limits(const Limits& limits) {
  if (limits.max && *limits.max < limits.min) {
    fail("the minimum size, " + std::to_string(limits.min) + ", is greater than the maximum, " +
         std::to_string(*limits.max));
  }
}

void verify_name(const std::string& name) {
  if (!is_utf8(name)) fail("the name of an import or export is not valid UTF-8");
}

void verify_constant_operation(const Module& module, const Operation& operation) {
  constexpr std::array kAllowed = {
      Op::RefFunc,       Op::GlobalGet,        Op::I32Add,           Op::I32Sub,
      Op::I32Mul,        Op::I64Add,           Op::I64Sub,           Op::I64Mul,
      Op::StructNew,     Op::StructNewDefault, Op::ArrayNew,         Op::ArrayNewDefault,
      Op::ArrayNewFixed, Op::RefI31,           Op::AnyConvertExtern, Op::ExternConvertAny};
  if (!is_constant(operation.op) && std::count(kAllowed.begin(), kAllowed.end(), operation.op) == 0) {
    fail(std::string(info(operation.op).name) + " is not allowed in a constant expression");
  }
  if (auto cause = check_immediates(module, operation)) fail(std::move(*cause));
  if (operation.op != Op::GlobalGet) return;
  if (module.globals[operation.global()].is_mutable)
    fail("a constant expression can read only immutable globals");
}

// The types of the values that constant instructions leave on the stack.
std::vector<Type> evaluate_types(const Module& module, std::span<const Operation> code) {
  std::vector<Type> stack;
  for (const Operation& operation : code) {
    verify_constant_operation(module, operation);
    const Typing typing = typing_of(module, operation);
    Type operand = Type::Void;
    for (std::size_t i = typing.operand_count(); i-- > 0; stack.pop_back()) {
      operand = stack.empty() ? Type::Void : stack.back();
      if (module.types.is_subtype(operand, typing.operand(i))) continue;
      fail("type mismatch: " + std::string(info(operation.op).name) + " needs " +
           module.types.name_of(typing.operand(i)) +
           (stack.empty() ? ", and the stack is empty" : ", not " + module.types.name_of(operand)));
    }
    stack.push_back(narrows_result(operation.op) ? narrowed_result(operation.op, operand)
                                                 : typing.results().front());
  }
  return stack;
}

void verify_gives(const Module& module, std::span<const Type> given, Type needed) {
  if (module.types.are_subtypes(given, {&needed, 1})) return;
  fail("type mismatch: the constant expression gives " + module.types.describe(given) + " instead of " +
       module.types.describe({&needed, 1}));
}

// Calls `verify` on each item, and names the item in the mistake.
template <class Item, class Verify>
void verify_each(const char* kind, const std::vector<Item>& items, const Verify& verify) {
  for (std::size_t i = 0; i < items.size(); ++i) {
    const auto verify_item = [&] {
      if constexpr (std::is_base_of_v<Entity, Item>) {
        if (items[i].import) verify_name(items[i].import->module), verify_name(items[i].import->name);
      }
      verify(items[i]);
    };
    amend_mistakes(verify_item, [&](Error& mistake) {
      const std::string label = items[i].name.empty() ? std::to_string(i) : quote(items[i].name);
      mistake.cause.insert(0, kind + (" " + label) + ": ");
    });
  }
}

}  // namespace

void verify_initializer(const Module& module, std::span<const Operation> code, Type type) {
  verify_gives(module, evaluate_types(module, code), type);
}

void verify_function_type(const Module& module, std::uint32_t type) {
  if (type >= module.types.size()) fail("unknown type " + std::to_string(type));
  if (module.types[type].kind != TypeKind::Function)
    fail("type " + module.types.label(type) + " is " + std::string(describe(module.types[type].kind)) +
         ", and not a function type");
}

void verify_table(const Module& module, const TableDecl& table) {
  if (!is_reference(table.type)) fail("a table holds references, not " + name_of(table.type));
  if (!table.limits.is_64 && std::max(table.limits.min, table.limits.max.value_or(0)) > UINT32_MAX)
    fail("a 32-bit table has at most 4294967295 entries");
  verify_limits(table.limits);
  if (table.init.empty()) {
    if (table.import || !is_non_null(table.type)) return;
    fail("type mismatch: a table of " + module.types.name_of(table.type) + " needs an initial value");
  }
  if (table.import) fail("an imported table has no initial value");
  verify_initializer(module, table.init, table.type);
  for (const Operation& operation : table.init) {
    if (operation.op == Op::GlobalGet && !module.globals[operation.global()].import)
      fail("the initial value of a table can read only imported globals");
  }
}

void verify_tag(const Module& module, const Tag& tag) {
  verify_function_type(module, tag.type);
  if (!module.types.signature(tag.type).results.empty()) fail("a tag has no results");
}

void verify_memory(const Memory& memory) {
  const std::uint64_t pages = std::max(memory.limits.min, memory.limits.max.value_or(0));
  if (!memory.limits.is_64 && pages > 65'536)
    fail("a memory has at most 65536 pages (4 GiB), unless it is a 64-bit one");
  if (pages > std::uint64_t{1} << 48) fail("a 64-bit memory has at most 2^48 pages");
  verify_limits(memory.limits);
  if (memory.is_shared && !memory.limits.max) fail("a shared memory needs a maximum size");
}

void verify_global(const Module& module, std::uint32_t index) {
  const Global& global = module.globals[index];
  if (global.type == Type::Void) fail("a global needs a value type");
  if (global.import) return;
  verify_initializer(module, global.init, global.type);
  for (const Operation& operation : global.init) {
    // Imports come before all other globals, wherever the list has them.
    if (operation.op == Op::GlobalGet && operation.global() >= index &&
        !module.globals[operation.global()].import)
      fail("the initial value of a global can read only imported globals and earlier ones");
  }
}

void verify_element(const Module& module, const ElementSegment& segment) {
  if (!is_reference(segment.type)) fail("an element segment holds references");
  for (const Type type : evaluate_types(module, segment.items))
    verify_gives(module, {&type, 1}, segment.type);
  if (segment.mode != SegmentMode::Active) return;
  if (auto cause = check_immediates(module, Operation::of(Op::TableSize, segment.table)))
    fail(std::move(*cause));
  const Type held = module.tables[segment.table].type;
  if (!module.types.is_subtype(segment.type, held)) {
    fail("type mismatch: the segment holds " + module.types.name_of(segment.type) + ", and its table " +
         module.types.name_of(held));
  }
  verify_initializer(module, segment.offset, module.tables[segment.table].limits.address_type());
}

void verify_data(const Module& module, const DataSegment& segment) {
  if (segment.mode == SegmentMode::Declared) fail("a data segment is active or passive");
  if (segment.mode != SegmentMode::Active) return;
  if (module.memories.empty()) fail("an active data segment needs a memory, and the module has none");
  if (auto cause = check_immediates(module, Operation::of(Op::MemorySize, segment.memory)))
    fail(std::move(*cause));
  verify_initializer(module, segment.offset, module.memories[segment.memory].limits.address_type());
}

void verify_exports(const Module& module) {
  std::vector<std::string_view> names;
  for (const Export& item : module.exports) {
    verify_name(item.name);
    if (item.index >= module.size(space_of(item.kind))) {
      fail("export " + quote(item.name) + " has the unknown index " + std::to_string(item.index));
    }
    names.emplace_back(item.name);
  }
  for (const Static& item : module.statics) {
    for (const std::string& name : item.exports) {
      verify_name(name);
      names.emplace_back(name);
    }
  }
  std::sort(names.begin(), names.end());
  const auto twice = std::adjacent_find(names.begin(), names.end());
  if (twice != names.end()) {
    throw Failure(Error{.cause = "two exports have the name " + quote(*twice), .word = std::string(*twice)});
  }
}

void verify_start(const Module& module) {
  if (!module.start) return;
  if (auto cause = check_immediates(module, Operation::of(Op::Call, *module.start))) fail(std::move(*cause));
  if (module.signature(*module.start) != Signature{}) {
    fail("the start function, " + quote(module.function_label(*module.start)) +
         ", has parameters or results");
  }
}

void verify_declarations(const Module& module) {
  verify_each("function", module.functions,
              [&](const Function& function) { verify_function_type(module, function.type); });
  verify_each("table", module.tables, [&](const TableDecl& table) { verify_table(module, table); });
  verify_each("tag", module.tags, [&](const Tag& tag) { verify_tag(module, tag); });
  verify_each("memory", module.memories, verify_memory);
  verify_each("global", module.globals, [&](const Global& global) {
    verify_global(module, static_cast<std::uint32_t>(&global - module.globals.data()));
  });
  verify_each("element segment", module.elements,
              [&](const auto& segment) { verify_element(module, segment); });
  verify_each("data segment", module.data, [&](const auto& segment) { verify_data(module, segment); });
  verify_each("static", module.statics, [&](const Static& item) { verify_static(module, item); });
  for (const Constructor constructor : module.constructors) verify_constructor(module, constructor);
  verify_exports(module);
  verify_start(module);
  for (const CustomSection& section : module.custom_sections) {
    if (!is_utf8(section.name)) fail("the name of a custom section is not valid UTF-8");
  }
}

}  // namespace reloop::ir
