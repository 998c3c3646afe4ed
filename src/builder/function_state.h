// A function under construction, in variable form. Each call checks its own arguments, so that a mistake is
// caught where it is made; what needs the whole graph waits for `finish`. The methods throw Failure.
#pragma once

#include "ir/typing.h"
#include "reloop/builder.h"

namespace reloop::builder {

class FunctionState {
 public:
  FunctionState(ModuleState& owner, std::uint32_t index);

  [[nodiscard]] ModuleState& owner() const { return owner_; }
  [[nodiscard]] std::uint32_t index() const { return index_; }
  // Names this function and its current block in `error`.
  void locate(Error& error) const;

  Handle param(std::uint32_t position);
  Handle add_variable(Type type, std::string_view name);
  void set_param_name(std::uint32_t position, std::string_view name);
  Handle add_block(std::string_view name);
  Handle add_param(Handle block, Type type);
  void enter(Handle block);
  [[nodiscard]] bool is_open() const { return !blocks_[current_].is_closed; }

  void set_position(std::string_view file, std::uint32_t line, std::uint32_t column);
  Handle emit(std::string_view instruction, std::span<const Operand> operands);
  Handle emit(ir::Operation operation, std::span<const Operand> operands);
  Handle address(Handle target, std::int32_t addend);
  Handle stack(std::uint32_t size, std::uint32_t align);
  Handle result(Handle first, std::uint32_t position);
  Handle get(Handle variable);
  void set(Handle variable, Handle value);

  void set_handlers(std::vector<Catch> handlers);

  void jump(const Edge& edge);
  void branch(Handle condition, const Edge& then, const Edge& otherwise);
  void switch_on(Handle value, std::span<const Case> cases, const Edge& otherwise);
  void ret(std::span<const Operand> results);
  void unreachable();

  // Checks this function's body in `copy`, a copy of the module, and brings it into SSA form.
  void finish(ir::Module& copy, bool keeps_named_locals) const;

 private:
  // Handlers cover one call each, so a client's block may become a row of blocks in the body.
  struct BlockState {
    BlockId last;  // of that row
    std::vector<Catch> handlers;
    bool is_closed = false;
    bool is_target = false;
  };

  [[nodiscard]] ir::Body& body() const;
  [[nodiscard]] ir::Block& open_block() const;
  [[nodiscard]] Handle handle_of(Kind kind, std::uint32_t index) const { return {this, index, kind}; }
  [[nodiscard]] std::uint32_t resolve(Handle handle, Kind kind, std::string_view user) const;
  [[nodiscard]] ir::Type type_of(Handle operand, std::string_view user) const;
  [[nodiscard]] ir::Type open_type(std::span<const Operand> operands, std::string_view user) const;
  ir::Value read(Handle operand, ir::Type type, std::string_view user);
  ir::Edge start_edge(Block to, float weight);
  ir::Edge make_edge(const Edge& edge);
  void close(ir::Exit exit);

  // Exceptions, in handlers.cpp.
  ir::Ending read_handlers();
  ir::Edge make_handler(const Catch& handler, std::uint32_t tag);
  void add_throwing(ir::Value inst);
  void continue_in_new_block(ir::Ending ending);

  ModuleState& owner_;
  std::uint32_t index_;
  BlockId current_ = 0;
  std::vector<BlockState> blocks_;
  std::vector<ir::Value> args_;  // of the instruction being added
};

}  // namespace reloop::builder
