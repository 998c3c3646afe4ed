#include <algorithm>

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
  constexpr std::array kAllowed = {Op::RefFunc, Op::GlobalGet, Op::I32Add, Op::I32Sub,
                                   Op::I32Mul,  Op::I64Add,    Op::I64Sub, Op::I64Mul};
  if (!is_constant(operation.op) && std::count(kAllowed.begin(), kAllowed.end(), operation.op) == 0) {
    fail(std::string(info(operation.op).name) + " is not allowed in a constant expression");
  }
  if (auto cause = check_immediates(module, operation)) fail(std::move(*cause));
  if (operation.op != Op::GlobalGet) return;
  if (module.globals[operation.global()].is_mutable)
    fail("a constant expression can read only immutable globals");
}

void verify_initializer(const Module& module, std::span<const Operation> code, Type type) {
  std::vector<Type> stack;
  for (const Operation& operation : code) {
    verify_constant_operation(module, operation);
    const Typing typing = typing_of(module, operation);
    for (std::size_t i = typing.params.size(); i-- > 0; stack.pop_back()) {
      if (stack.empty() || stack.back() != typing.params[i]) {
        fail("type mismatch: " + std::string(info(operation.op).name) + " needs " +
             describe_types(typing.params));
      }
    }
    stack.push_back(typing.results.front());
  }
  if (stack.size() != 1 || stack.front() != type) {
    fail("type mismatch: the constant expression gives " + describe_types(stack) + " instead of " +
         describe_types({&type, 1}));
  }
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

void verify_table(const TableDecl& table) {
  if (!is_reference(table.type)) fail("a table holds references, not " + std::string(name_of(table.type)));
  verify_limits(table.limits);
}

void verify_tag(const Module& module, const Tag& tag) {
  if (tag.type >= module.types.size()) fail("unknown type " + std::to_string(tag.type));
  if (!module.types[tag.type].results.empty()) fail("a tag has no results");
}

void verify_memory(const Memory& memory) {
  constexpr std::uint32_t kMaxPages = 65'536;
  if (std::max(memory.limits.min, memory.limits.max.value_or(0)) > kMaxPages) {
    fail("a memory has at most 65536 pages (4 GiB)");
  }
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
  for (const Operation& item : segment.items) verify_initializer(module, {&item, 1}, segment.type);
  if (segment.mode != SegmentMode::Active) return;
  if (auto cause = check_immediates(module, Operation::of(Op::TableSize, segment.table)))
    fail(std::move(*cause));
  const Type held = module.tables[segment.table].type;
  if (held != segment.type) {
    fail("type mismatch: the segment holds " + std::string(name_of(segment.type)) + ", and its table " +
         std::string(name_of(held)));
  }
  verify_initializer(module, segment.offset, Type::I32);
}

void verify_data(const Module& module, const DataSegment& segment) {
  if (segment.mode == SegmentMode::Declared) fail("a data segment is active or passive");
  if (segment.mode != SegmentMode::Active) return;
  if (module.memories.empty()) fail("an active data segment needs a memory, and the module has none");
  verify_initializer(module, segment.offset, Type::I32);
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
  if (module.memories.size() > 1) fail("multiple memories are not supported");
  verify_each("function", module.functions, [&](const Function& function) {
    if (function.type >= module.types.size()) fail("unknown type " + std::to_string(function.type));
  });
  verify_each("table", module.tables, verify_table);
  verify_each("tag", module.tags, [&](const Tag& tag) { verify_tag(module, tag); });
  verify_each("memory", module.memories, verify_memory);
  verify_each("global", module.globals, [&](const Global& global) {
    verify_global(module, static_cast<std::uint32_t>(&global - module.globals.data()));
  });
  verify_each("element segment", module.elements,
              [&](const auto& segment) { verify_element(module, segment); });
  verify_each("data segment", module.data, [&](const auto& segment) { verify_data(module, segment); });
  verify_exports(module);
  verify_start(module);
  for (const CustomSection& section : module.custom_sections) {
    if (!is_utf8(section.name)) fail("the name of a custom section is not valid UTF-8");
  }
}

}  // namespace reloop::ir
