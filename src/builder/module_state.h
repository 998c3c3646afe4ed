// A module under construction. The methods throw Failure; builder.cpp turns that into the module's error.
#pragma once

#include <deque>

#include "builder/declared_types.h"
#include "builder/function_state.h"
#include "builder/spellings.h"
#include "ir/module.h"

namespace reloop::builder {

// What an Entity names. The first four are ir::EntityKind's.
enum class Sort : std::uint8_t { Function, Table, Memory, Global, Tag, Data, Elements, Static };

// "a function", "a table", and so on.
std::string_view describe(Sort sort);

struct EntityRef {
  Sort sort;
  std::uint32_t index;
};

class ModuleState {
 public:
  ir::Module module;                    // its bodies are in variable form
  std::deque<FunctionState> functions;  // each Function points to one
  std::optional<Error> error;           // the first mistake
  DeclaredTypes types{module.types};
  std::vector<std::string_view> words;  // of the instruction being read
  Spellings spellings;

  Handle add_function(std::string_view name, const std::vector<Type>& params,
                      const std::vector<Type>& results);
  Handle add_typed_function(std::string_view name, Type signature);
  Handle add_memory(const Limits& pages, Sharing sharing);
  Handle add_global(std::string_view name, Type type, Mutability mutability, Handle init);
  Handle add_table(std::string_view name, Type type, const Limits& elements);
  Handle add_tag(std::string_view name, const std::vector<Type>& values);
  Handle add_data(std::string_view bytes);
  Handle add_elements(const std::vector<Entity>& items);
  void place(Handle segment, Handle destination, Handle offset);
  void add_import(Handle entity, std::string_view from, std::string_view name);
  void add_export(Handle entity, std::string_view name);
  void set_start(Handle function) { module.start = resolve_as(Sort::Function, function, "set_start"); }
  void forbid_inlining(Handle function) {
    module.functions[resolve_as(Sort::Function, function, "forbid_inlining")].may_inline = false;
  }

  // Statics and linking, in statics.cpp.
  Handle add_static(std::string_view name, const Static& contents);
  void add_pointer(Handle holder, std::uint32_t offset, Handle target, std::int32_t addend);
  void set_linkage(Handle entity, Linkage linkage);
  void add_constructor(Handle function, std::uint32_t priority);
  void add_custom_section(std::string_view name, std::string_view bytes);
  [[nodiscard]] ir::Operation address_of(Handle target, std::int32_t addend) const;
  // Gives a module without a memory one, which stands until the client adds its own.
  void imply_memory();

  [[nodiscard]] Handle handle_of(EntityRef entity) const {
    return {this, std::uint64_t{index_of(entity.sort)} << 32 | entity.index, Kind::Entity};
  }
  // `user` says, for a message, what wants the entity.
  [[nodiscard]] EntityRef resolve(Handle entity, std::string_view user) const;
  [[nodiscard]] std::uint32_t resolve_as(Sort sort, Handle entity, std::string_view user) const;

 private:
  void drop_implied_memory();
  [[nodiscard]] std::size_t count(Sort sort) const;
  Handle add_function_of(std::string_view name, std::uint32_t type);
  [[nodiscard]] Handle newest(Sort sort) const;
  ir::Entity& declaration(Handle entity, std::string_view user);
  [[nodiscard]] ir::Operation initializer(Handle value, ir::Type type, std::string_view user) const;

  bool has_implied_memory_ = false;
};

}  // namespace reloop::builder
