#include "builder/module_state.h"

#include <array>

#include "builder/handle.h"
#include "ir/verify.h"

namespace reloop::builder {

std::string_view describe(Sort sort) {
  constexpr std::array kNames = {"a function", "a table",        "a memory",           "a global",
                                 "a tag",      "a data segment", "an element segment", "a static"};
  return kNames[index_of(sort)];
}

std::size_t ModuleState::count(Sort sort) const {
  switch (sort) {
    case Sort::Function: return module.functions.size();
    case Sort::Table: return module.tables.size();
    case Sort::Memory: return module.memories.size();
    case Sort::Global: return module.globals.size();
    case Sort::Tag: return module.tags.size();
    case Sort::Static: return module.statics.size();
    case Sort::Data: return module.data.size();
    case Sort::Elements: return module.elements.size();
  }
  return 0;
}

Handle ModuleState::newest(Sort sort) const {
  return handle_of({sort, static_cast<std::uint32_t>(count(sort) - 1)});
}

EntityRef ModuleState::resolve(Handle entity, std::string_view user) const {
  expect_kind(entity, Kind::Entity, user);
  const EntityRef ref{static_cast<Sort>(entity.bits >> 32), static_cast<std::uint32_t>(entity.bits)};
  if (entity.owner != this || ref.index >= count(ref.sort))
    fail_user(user, "was given an entity of another module");
  return ref;
}

std::uint32_t ModuleState::resolve_as(Sort sort, Handle entity, std::string_view user) const {
  if (entity.kind != Kind::Entity) fail_needs(user, describe(sort), describe(entity.kind));
  const EntityRef ref = resolve(entity, user);
  if (ref.sort != sort) fail_needs(user, describe(sort), describe(ref.sort));
  return ref.index;
}

ir::Entity& ModuleState::declaration(Handle entity, std::string_view user) {
  const EntityRef ref = resolve(entity, user);
  switch (ref.sort) {
    case Sort::Function: return module.functions[ref.index];
    case Sort::Table: return module.tables[ref.index];
    case Sort::Memory: return module.memories[ref.index];
    case Sort::Global: return module.globals[ref.index];
    case Sort::Tag: return module.tags[ref.index];
    case Sort::Static: return module.statics[ref.index];
    default: fail_needs(user, "a function, table, memory, global, tag or static", describe(ref.sort));
  }
}

ir::Operation ModuleState::initializer(Handle value, ir::Type type, std::string_view user) const {
  if (is_number(value)) return constant_of(value, type, module.types, user);
  if (value.kind != Kind::Entity) fail_needs(user, "a number, a function or a global", describe(value.kind));
  const EntityRef ref = resolve(value, user);
  if (ref.sort == Sort::Function) return ir::Operation::of(ir::Op::RefFunc, ref.index);
  return ir::Operation::of(ir::Op::GlobalGet, resolve_as(Sort::Global, value, user));
}

Handle ModuleState::add_function(std::string_view name, const std::vector<Type>& params,
                                 const std::vector<Type>& results) {
  ir::Signature signature;
  in_function(std::string(name), [&] { signature = {types.use(params), types.use(results)}; });
  return add_function_of(name, module.types.intern(std::move(signature)));
}

Handle ModuleState::add_typed_function(std::string_view name, Type signature) {
  const ir::Type type = types.use(signature);
  if (!ir::is_defined(type)) fail_needs("add_typed_function", "a type from add_signature", name_of(type));
  in_function(std::string(name), [&] { ir::verify_function_type(module, ir::defined_index(type)); });
  return add_function_of(name, ir::defined_index(type));
}

Handle ModuleState::add_function_of(std::string_view name, std::uint32_t type) {
  module.functions.push_back({{std::string(name)}, type});
  module.functions.back().id = size_of(functions);
  functions.emplace_back(*this, size_of(functions));
  return newest(Sort::Function);
}

Handle ModuleState::add_memory(const Limits& pages, Sharing sharing) {
  drop_implied_memory();
  module.memories.push_back({{}, {pages.min, pages.max, pages.is_64}, sharing == Sharing::Shared});
  return newest(Sort::Memory);
}

Handle ModuleState::add_global(std::string_view name, Type type, Mutability mutability, Handle init) {
  const ir::Operation value = initializer(init, types.use(type), "global " + quote(name));
  module.globals.push_back(
      {{std::string(name)}, types.use(type), mutability == Mutability::Mutable, {value}});
  return newest(Sort::Global);
}

Handle ModuleState::add_table(std::string_view name, Type type, const Limits& elements) {
  module.tables.push_back(
      {{std::string(name)}, types.use(type), {elements.min, elements.max, elements.is_64}});
  return newest(Sort::Table);
}

Handle ModuleState::add_tag(std::string_view name, const std::vector<Type>& values) {
  module.tags.push_back({{std::string(name)}, module.types.intern({types.use(values), {}})});
  return newest(Sort::Tag);
}

Handle ModuleState::add_data(std::string_view bytes) {
  module.data.push_back({.mode = ir::SegmentMode::Passive, .bytes = std::string(bytes)});
  return newest(Sort::Data);
}

Handle ModuleState::add_elements(const std::vector<Entity>& items) {
  ir::ElementSegment segment{.mode = ir::SegmentMode::Passive, .type = ir::non_null(ir::Type::FuncRef)};
  for (const Entity& item : items) {
    const std::uint32_t function = resolve_as(Sort::Function, item.handle, "add_elements");
    segment.items.push_back(ir::Operation::of(ir::Op::RefFunc, function));
  }
  module.elements.push_back(std::move(segment));
  return newest(Sort::Elements);
}

void ModuleState::place(Handle segment, Handle destination, Handle offset) {
  const auto activate = [&](auto& declared, Sort into) {
    if (declared.mode == ir::SegmentMode::Active) fail("a segment is placed twice");
    declared.mode = ir::SegmentMode::Active;
    const std::uint32_t index = resolve_as(into, destination, "the segment");
    const ir::Limits& limits =
        into == Sort::Memory ? module.memories[index].limits : module.tables[index].limits;
    declared.offset = {initializer(offset, limits.address_type(), "the offset of a segment")};
    return index;
  };
  const EntityRef ref = resolve(segment, "place");
  if (ref.sort == Sort::Data) {
    module.data[ref.index].memory = activate(module.data[ref.index], Sort::Memory);
  } else if (ref.sort == Sort::Elements) {
    module.elements[ref.index].table = activate(module.elements[ref.index], Sort::Table);
  } else {
    fail_needs("place", "a segment", describe(ref.sort));
  }
}

void ModuleState::add_import(Handle entity, std::string_view from, std::string_view name) {
  const std::string user = "import " + quote(name);
  ir::Entity& declared = declaration(entity, user);
  if (declared.import) fail_user(user, "is imported already, as " + quote(declared.import->name));
  declared.import = {std::string(from), std::string(name)};
  if (const EntityRef ref = resolve(entity, user); ref.sort == Sort::Global)
    module.globals[ref.index].init.clear();
}

void ModuleState::add_export(Handle entity, std::string_view name) {
  const std::string user = "export " + quote(name);
  declaration(entity, user);  // refuses a segment
  const EntityRef ref = resolve(entity, user);
  if (ref.sort == Sort::Static) return module.statics[ref.index].exports.push_back(std::string(name));
  module.exports.push_back({std::string(name), static_cast<ir::EntityKind>(ref.sort), ref.index});
}

}  // namespace reloop::builder
