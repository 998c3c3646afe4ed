// The calls of reloop/reloop.h that build a module. The builder's states check every handle.
#include "builder/record.h"
#include "capi/convert.h"
#include "capi/module.h"
#include "support/bits.h"

namespace reloop::capi {
namespace {

using builder::DeclaredTypes;
using builder::FunctionState;
using builder::Handle;
using builder::ModuleState;

FunctionState* state_of(reloop_function* function) { return reinterpret_cast<FunctionState*>(function); }
const FunctionState* state_of(const reloop_function* function) {
  return reinterpret_cast<const FunctionState*>(function);
}
ModuleState* state_of(reloop_module* module) { return module != nullptr ? &module->state : nullptr; }

Handle handle_of(reloop_ref ref) { return {ref.owner, ref.bits, static_cast<builder::Kind>(ref.kind)}; }
reloop_ref ref_of(Handle handle) { return {handle.owner, handle.bits, index_of(handle.kind)}; }

// Calls `work` with the state of a module or function.
template <class Object, class Work>
reloop_ref with_state(Object* object, const Work& work) {
  auto* state = state_of(object);
  return ref_of(record(state, [&] { return work(*state); }));
}

// The builder checks the number.
Type type_of(const reloop_type& type) { return cast_bits<Type>(number_in(type)); }
reloop_type c_type_of(Type type) { return cast_bits<reloop_type>(type); }

Mutability mutability_of(bool is_mutable) { return is_mutable ? Mutability::Mutable : Mutability::Constant; }

template <class Work>
reloop_type declare_type(reloop_module* module, const Work& work) {
  return c_type_of(record_type(state_of(module), [&] { return work(module->state.types); }));
}

Limits wide_limits_of(std::uint64_t min, std::uint64_t max) {
  return {min, max == UINT64_MAX ? std::nullopt : std::optional(max), true};
}

std::string_view bytes_of(const void* bytes, std::size_t size) {
  return {array_of(static_cast<const char*>(bytes), size).data(), size};
}

Limits limits_of(std::uint32_t min, std::uint32_t max) {
  return {min, max == RELOOP_NONE ? std::nullopt : std::optional(max)};
}

// An Operand keeps the handle that it is given, whatever its kind.
Operands operands_of(const reloop_ref* refs, std::size_t count) {
  return convert_each(refs, count, [](reloop_ref ref) { return Operand(Value{handle_of(ref)}); });
}

Edge edge_of(const reloop_edge& edge) {
  return {Block{handle_of(edge.to)}, operands_of(edge.args, edge.arg_count), edge.weight};
}

Catch catch_of(const reloop_catch& handler) {
  const Edge edge = edge_of(handler.edge);
  return {edge.to, handler.has_tag ? std::optional(Entity{handle_of(handler.tag)}) : std::nullopt, edge.args,
          handler.ref, edge.weight};
}

}  // namespace
}  // namespace reloop::capi

using namespace reloop::capi;

reloop_ref reloop_int(int64_t number) { return ref_of(reloop::Operand(number).handle); }
reloop_ref reloop_float(double number) { return ref_of(reloop::Operand(number).handle); }
reloop_ref reloop_type_ref(reloop_type type) { return ref_of(reloop::Operand(type_of(type)).handle); }
reloop_type reloop_non_null(reloop_type reference) { return c_type_of(non_null(type_of(reference))); }
reloop_type reloop_nullable(reloop_type reference) { return c_type_of(nullable(type_of(reference))); }
reloop_edge reloop_edge_to(reloop_ref block) { return {block, nullptr, 0, 1}; }

reloop_module* reloop_module_create() {
  reloop_module* module = nullptr;
  reloop::catch_failure([&] { module = new reloop_module; });
  return module;
}

void reloop_module_destroy(reloop_module* module) { delete module; }

reloop_type reloop_add_struct(reloop_module* module, const char* name) {
  return declare_type(module, [&](DeclaredTypes& types) { return types.add_struct(text_of(name)); });
}

reloop_type reloop_add_array(reloop_module* module, const char* name, reloop_type element, bool is_mutable) {
  return declare_type(module, [&](DeclaredTypes& types) {
    return types.add_array(text_of(name), type_of(element), mutability_of(is_mutable));
  });
}

reloop_type reloop_add_signature(reloop_module* module, const char* name, const reloop_type* params,
                                 size_t param_count, const reloop_type* results, size_t result_count) {
  return declare_type(module, [&](DeclaredTypes& types) {
    const std::vector param_types = convert_each(params, param_count, type_of);
    return types.add_signature(text_of(name), param_types, convert_each(results, result_count, type_of));
  });
}

void reloop_add_field(reloop_module* module, reloop_type owner, const char* name, reloop_type type,
                      bool is_mutable) {
  with_state(module, [&](ModuleState& state) {
    state.types.add_field(type_of(owner), text_of(name), type_of(type), mutability_of(is_mutable));
  });
}

void reloop_extend(reloop_module* module, reloop_type subtype, reloop_type supertype) {
  with_state(module, [&](ModuleState& state) { state.types.extend(type_of(subtype), type_of(supertype)); });
}

void reloop_allow_subtypes(reloop_module* module, reloop_type type) {
  with_state(module, [&](ModuleState& state) { state.types.allow_subtypes(type_of(type)); });
}

void reloop_group_types(reloop_module* module, reloop_type first, reloop_type last) {
  with_state(module, [&](ModuleState& state) { state.types.group(type_of(first), type_of(last)); });
}

reloop_function* reloop_add_typed_function(reloop_module* module, const char* name, reloop_type signature) {
  FunctionState* function = nullptr;
  with_state(module, [&](ModuleState& state) {
    state.add_typed_function(text_of(name), type_of(signature));
    function = &state.functions.back();
  });
  return reinterpret_cast<reloop_function*>(function);
}

reloop_function* reloop_add_function(reloop_module* module, const char* name, const reloop_type* params,
                                     size_t param_count, const reloop_type* results, size_t result_count) {
  FunctionState* function = nullptr;
  with_state(module, [&](ModuleState& state) {
    reloop::in_function(std::string(text_of(name)), [&] {
      const std::vector param_types = convert_each(params, param_count, type_of);
      state.add_function(text_of(name), param_types, convert_each(results, result_count, type_of));
    });
    function = &state.functions.back();
  });
  return reinterpret_cast<reloop_function*>(function);
}

reloop_ref reloop_function_ref(const reloop_function* function) {
  const FunctionState* state = state_of(function);
  if (state == nullptr) return {};
  return ref_of(state->owner().handle_of({reloop::builder::Sort::Function, state->index()}));
}

reloop_ref reloop_add_memory(reloop_module* module, uint32_t min, uint32_t max, bool is_shared) {
  const auto sharing = is_shared ? reloop::Sharing::Shared : reloop::Sharing::Unshared;
  return with_state(module,
                    [&](ModuleState& state) { return state.add_memory(limits_of(min, max), sharing); });
}

reloop_ref reloop_add_global(reloop_module* module, const char* name, reloop_type type, bool is_mutable,
                             reloop_ref init) {
  return with_state(module, [&](ModuleState& state) {
    return state.add_global(text_of(name), type_of(type), mutability_of(is_mutable), handle_of(init));
  });
}

reloop_ref reloop_add_table(reloop_module* module, const char* name, reloop_type type, uint32_t min,
                            uint32_t max) {
  return with_state(module, [&](ModuleState& state) {
    return state.add_table(text_of(name), type_of(type), limits_of(min, max));
  });
}

reloop_ref reloop_add_memory64(reloop_module* module, uint64_t min, uint64_t max, bool is_shared) {
  const auto sharing = is_shared ? reloop::Sharing::Shared : reloop::Sharing::Unshared;
  return with_state(module,
                    [&](ModuleState& state) { return state.add_memory(wide_limits_of(min, max), sharing); });
}

reloop_ref reloop_add_table64(reloop_module* module, const char* name, reloop_type type, uint64_t min,
                              uint64_t max) {
  return with_state(module, [&](ModuleState& state) {
    return state.add_table(text_of(name), type_of(type), wide_limits_of(min, max));
  });
}

reloop_ref reloop_add_tag(reloop_module* module, const char* name, const reloop_type* values, size_t count) {
  return with_state(module, [&](ModuleState& state) {
    return state.add_tag(text_of(name), convert_each(values, count, type_of));
  });
}

reloop_ref reloop_add_static(reloop_module* module, const char* name, const void* bytes, size_t byte_count,
                             uint32_t size, uint32_t align, bool read_only) {
  return with_state(module, [&](ModuleState& state) {
    return state.add_static(text_of(name), {bytes_of(bytes, byte_count), size, align, read_only});
  });
}

void reloop_add_pointer(reloop_module* module, reloop_ref holder, uint32_t offset, reloop_ref target,
                        int32_t addend) {
  with_state(module, [&](ModuleState& state) {
    state.add_pointer(handle_of(holder), offset, handle_of(target), addend);
  });
}

void reloop_set_linkage(reloop_module* module, reloop_ref entity, bool weak, reloop_visibility visibility) {
  with_state(module, [&](ModuleState& state) {
    state.set_linkage(handle_of(entity), {weak, checked_enum<reloop::Visibility>(
                                                    visibility, RELOOP_VISIBILITY_EXPORTED, "visibility")});
  });
}

void reloop_add_constructor(reloop_module* module, reloop_ref function, uint32_t priority) {
  with_state(module, [&](ModuleState& state) { state.add_constructor(handle_of(function), priority); });
}

void reloop_add_custom_section(reloop_module* module, const char* name, const void* bytes, size_t size) {
  with_state(module,
             [&](ModuleState& state) { state.add_custom_section(text_of(name), bytes_of(bytes, size)); });
}

reloop_ref reloop_add_data(reloop_module* module, const void* bytes, size_t size) {
  return with_state(module, [&](ModuleState& state) { return state.add_data(bytes_of(bytes, size)); });
}

reloop_ref reloop_add_elements(reloop_module* module, const reloop_ref* functions, size_t count) {
  const auto entity_of = [](reloop_ref ref) { return reloop::Entity{handle_of(ref)}; };
  return with_state(module, [&](ModuleState& state) {
    return state.add_elements(convert_each(functions, count, entity_of));
  });
}

void reloop_place(reloop_module* module, reloop_ref segment, reloop_ref destination, reloop_ref offset) {
  with_state(module, [&](ModuleState& state) {
    state.place(handle_of(segment), handle_of(destination), handle_of(offset));
  });
}

void reloop_add_import(reloop_module* module, reloop_ref entity, const char* from, const char* name) {
  with_state(module,
             [&](ModuleState& state) { state.add_import(handle_of(entity), text_of(from), text_of(name)); });
}

void reloop_add_export(reloop_module* module, reloop_ref entity, const char* name) {
  with_state(module, [&](ModuleState& state) { state.add_export(handle_of(entity), text_of(name)); });
}

void reloop_set_start(reloop_module* module, reloop_ref function) {
  with_state(module, [&](ModuleState& state) { state.set_start(handle_of(function)); });
}

void reloop_forbid_inlining(reloop_module* module, reloop_ref function) {
  with_state(module, [&](ModuleState& state) { state.forbid_inlining(handle_of(function)); });
}

reloop_ref reloop_param(reloop_function* function, uint32_t position) {
  return with_state(function, [&](FunctionState& state) { return state.param(position); });
}

reloop_ref reloop_add_variable(reloop_function* function, reloop_type type, const char* name) {
  return with_state(function,
                    [&](FunctionState& state) { return state.add_variable(type_of(type), text_of(name)); });
}

reloop_ref reloop_add_block(reloop_function* function, const char* name) {
  return with_state(function, [&](FunctionState& state) { return state.add_block(text_of(name)); });
}

reloop_ref reloop_add_param(reloop_function* function, reloop_ref block, reloop_type type) {
  return with_state(function,
                    [&](FunctionState& state) { return state.add_param(handle_of(block), type_of(type)); });
}

void reloop_enter(reloop_function* function, reloop_ref block) {
  with_state(function, [&](FunctionState& state) { state.enter(handle_of(block)); });
}

bool reloop_is_open(const reloop_function* function) { return takes_code(state_of(function)); }

void reloop_set_position(reloop_function* function, const char* file, uint32_t line, uint32_t column) {
  with_state(function, [&](FunctionState& state) { state.set_position(text_of(file), line, column); });
}

reloop_ref reloop_emit(reloop_function* function, const char* instruction, const reloop_ref* operands,
                       size_t count) {
  return with_state(function, [&](FunctionState& state) {
    return state.emit(text_of(instruction), operands_of(operands, count));
  });
}

reloop_ref reloop_address(reloop_function* function, reloop_ref target, int32_t addend) {
  return with_state(function, [&](FunctionState& state) { return state.address(handle_of(target), addend); });
}

reloop_ref reloop_stack(reloop_function* function, uint32_t size, uint32_t align) {
  return with_state(function, [&](FunctionState& state) { return state.stack(size, align); });
}

void reloop_set_param_name(reloop_function* function, uint32_t position, const char* name) {
  with_state(function, [&](FunctionState& state) { state.set_param_name(position, text_of(name)); });
}

reloop_ref reloop_result(reloop_function* function, reloop_ref first, uint32_t position) {
  return with_state(function, [&](FunctionState& state) { return state.result(handle_of(first), position); });
}

reloop_ref reloop_get(reloop_function* function, reloop_ref variable) {
  return with_state(function, [&](FunctionState& state) { return state.get(handle_of(variable)); });
}

void reloop_set(reloop_function* function, reloop_ref variable, reloop_ref value) {
  with_state(function, [&](FunctionState& state) { state.set(handle_of(variable), handle_of(value)); });
}

void reloop_set_handlers(reloop_function* function, const reloop_catch* handlers, size_t count) {
  with_state(function,
             [&](FunctionState& state) { state.set_handlers(convert_each(handlers, count, catch_of)); });
}

void reloop_jump(reloop_function* function, reloop_edge edge) {
  with_state(function, [&](FunctionState& state) { state.jump(edge_of(edge)); });
}

void reloop_branch(reloop_function* function, reloop_ref condition, reloop_edge then, reloop_edge otherwise) {
  with_state(function, [&](FunctionState& state) {
    state.branch(handle_of(condition), edge_of(then), edge_of(otherwise));
  });
}

void reloop_switch_on(reloop_function* function, reloop_ref value, const reloop_case* cases, size_t count,
                      reloop_edge otherwise) {
  const auto case_of = [](const reloop_case& item) { return reloop::Case{item.value, edge_of(item.edge)}; };
  with_state(function, [&](FunctionState& state) {
    state.switch_on(handle_of(value), convert_each(cases, count, case_of), edge_of(otherwise));
  });
}

void reloop_ret(reloop_function* function, const reloop_ref* results, size_t count) {
  with_state(function, [&](FunctionState& state) { state.ret(operands_of(results, count)); });
}

void reloop_unreachable(reloop_function* function) {
  with_state(function, [&](FunctionState& state) { state.unreachable(); });
}
