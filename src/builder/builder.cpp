// The public face of the builder: each call runs its namesake in the module's or the function's state.
#include "reloop/builder.h"

#include <utility>

#include "builder/compile.h"
#include "builder/record.h"

namespace reloop {

using builder::ModuleState;

Variable Function::param(std::uint32_t position) {
  return {record(state_, [&] { return state_->param(position); })};
}

Variable Function::add_variable(Type type, std::string_view name) {
  return {record(state_, [&] { return state_->add_variable(type, name); })};
}

Block Function::add_block(std::string_view name) {
  return {record(state_, [&] { return state_->add_block(name); })};
}

Value Function::add_param(Block block, Type type) {
  return {record(state_, [&] { return state_->add_param(block.handle, type); })};
}

void Function::enter(Block block) {
  record(state_, [&] { state_->enter(block.handle); });
}

bool Function::is_open() const { return takes_code(state_); }

void Function::set_position(std::string_view file, std::uint32_t line, std::uint32_t column) {
  record(state_, [&] { state_->set_position(file, line, column); });
}

Value Function::emit(std::string_view instruction, const Operands& operands) {
  return {record(state_, [&] { return state_->emit(instruction, operands); })};
}

Value Function::emit(std::string_view instruction, std::initializer_list<Operand> operands) {
  return {record(state_, [&] { return state_->emit(instruction, operands); })};
}

Value Function::address(Entity target, std::int32_t addend) {
  return {record(state_, [&] { return state_->address(target.handle, addend); })};
}

Value Function::stack(std::uint32_t size, std::uint32_t align) {
  return {record(state_, [&] { return state_->stack(size, align); })};
}

void Function::set_param_name(std::uint32_t position, std::string_view name) {
  record(state_, [&] { state_->set_param_name(position, name); });
}

Value Function::result(Value first, std::uint32_t position) {
  return {record(state_, [&] { return state_->result(first.handle, position); })};
}

Value Function::get(Variable variable) {
  return {record(state_, [&] { return state_->get(variable.handle); })};
}

void Function::set(Variable variable, Operand value) {
  record(state_, [&] { state_->set(variable.handle, value.handle); });
}

void Function::set_handlers(const std::vector<Catch>& handlers) {
  record(state_, [&] { state_->set_handlers(handlers); });
}

void Function::jump(const Edge& edge) {
  record(state_, [&] { state_->jump(edge); });
}

void Function::branch(Operand condition, const Edge& then, const Edge& otherwise) {
  record(state_, [&] { state_->branch(condition.handle, then, otherwise); });
}

void Function::switch_on(Operand value, const std::vector<Case>& cases, const Edge& otherwise) {
  record(state_, [&] { state_->switch_on(value.handle, cases, otherwise); });
}

void Function::ret(const Operands& results) {
  record(state_, [&] { state_->ret(results); });
}

void Function::unreachable() {
  record(state_, [&] { state_->unreachable(); });
}

Module::Module() noexcept = default;
Module::Module(Module&& other) noexcept
    : state_(std::move(other.state_)), error_(std::exchange(other.error_, std::nullopt)) {}
Module::~Module() = default;

Module& Module::operator=(Module&& other) noexcept {
  state_ = std::move(other.state_);
  error_ = std::exchange(other.error_, std::nullopt);
  return *this;
}

// The state is made on first use, so that a module stays usable after a move.
ModuleState* Module::state() {
  if (!state_ && !error_) error_ = catch_failure([&] { state_ = std::make_unique<ModuleState>(); });
  return state_.get();
}

Type Module::add_struct(std::string_view name) {
  return record_type(state(), [&] { return state_->types.add_struct(name); });
}

Type Module::add_array(std::string_view name, Type element, Mutability mutability) {
  return record_type(state(), [&] { return state_->types.add_array(name, element, mutability); });
}

Type Module::add_signature(std::string_view name, const std::vector<Type>& params,
                           const std::vector<Type>& results) {
  return record_type(state(), [&] { return state_->types.add_signature(name, params, results); });
}

void Module::add_field(Type owner, std::string_view name, Type type, Mutability mutability) {
  record(state(), [&] { state_->types.add_field(owner, name, type, mutability); });
}

void Module::extend(Type subtype, Type supertype) {
  record(state(), [&] { state_->types.extend(subtype, supertype); });
}

void Module::allow_subtypes(Type type) {
  record(state(), [&] { state_->types.allow_subtypes(type); });
}

void Module::group_types(Type first, Type last) {
  record(state(), [&] { state_->types.group(first, last); });
}

Function Module::add_typed_function(std::string_view name, Type signature) {
  Function function({}, nullptr);
  record(state(), [&] {
    function.handle = state_->add_typed_function(name, signature);
    function.state_ = &state_->functions.back();
  });
  return function;
}

Function Module::add_function(std::string_view name, const std::vector<Type>& params,
                              const std::vector<Type>& results) {
  Function function({}, nullptr);
  record(state(), [&] {
    function.handle = state_->add_function(name, params, results);
    function.state_ = &state_->functions.back();
  });
  return function;
}

Entity Module::add_memory(const Limits& pages, Sharing sharing) {
  return {record(state(), [&] { return state_->add_memory(pages, sharing); })};
}

Entity Module::add_global(std::string_view name, Type type, Mutability mutability, Operand init) {
  return {record(state(), [&] { return state_->add_global(name, type, mutability, init.handle); })};
}

Entity Module::add_table(std::string_view name, Type type, const Limits& elements) {
  return {record(state(), [&] { return state_->add_table(name, type, elements); })};
}

Entity Module::add_tag(std::string_view name, const std::vector<Type>& values) {
  return {record(state(), [&] { return state_->add_tag(name, values); })};
}

Entity Module::add_static(std::string_view name, const Static& contents) {
  return {record(state(), [&] { return state_->add_static(name, contents); })};
}

void Module::add_pointer(Entity holder, std::uint32_t offset, Entity target, std::int32_t addend) {
  record(state(), [&] { state_->add_pointer(holder.handle, offset, target.handle, addend); });
}

void Module::set_linkage(Entity entity, Linkage linkage) {
  record(state(), [&] { state_->set_linkage(entity.handle, linkage); });
}

void Module::add_constructor(Entity function, std::uint32_t priority) {
  record(state(), [&] { state_->add_constructor(function.handle, priority); });
}

void Module::add_custom_section(std::string_view name, std::string_view bytes) {
  record(state(), [&] { state_->add_custom_section(name, bytes); });
}

Entity Module::add_data(std::string_view bytes) {
  return {record(state(), [&] { return state_->add_data(bytes); })};
}

Entity Module::add_elements(const std::vector<Entity>& functions) {
  return {record(state(), [&] { return state_->add_elements(functions); })};
}

void Module::place(Entity segment, Entity destination, Operand offset) {
  record(state(), [&] { state_->place(segment.handle, destination.handle, offset.handle); });
}

void Module::add_import(Entity entity, std::string_view module, std::string_view name) {
  record(state(), [&] { state_->add_import(entity.handle, module, name); });
}

void Module::add_export(Entity entity, std::string_view name) {
  record(state(), [&] { state_->add_export(entity.handle, name); });
}

void Module::set_start(Entity function) {
  record(state(), [&] { state_->set_start(function.handle); });
}

void Module::forbid_inlining(Entity function) {
  record(state(), [&] { state_->forbid_inlining(function.handle); });
}

Result<Compiled> Module::compile(const CompileOptions& options) const& {
  Compiled compiled;
  std::optional<Error> error = catch_failure([&] {
    if (error_) throw Failure(*error_);
    compiled = state_ ? builder::compile(*state_, options) : builder::compile(ModuleState(), options);
  });
  if (error) return std::move(*error);
  return compiled;
}

Result<Compiled> Module::compile(const CompileOptions& options) && {
  const Module taken(std::move(*this));
  if (!taken.state_) return taken.compile(options);
  Compiled compiled;
  std::optional<Error> error =
      catch_failure([&] { compiled = builder::compile(std::move(*taken.state_), options); });
  if (error) return std::move(*error);
  return compiled;
}

}  // namespace reloop
