#include "builder/function_state.h"

#include <algorithm>
#include <cmath>

#include "builder/handle.h"
#include "builder/instruction.h"
#include "builder/module_state.h"
#include "ir/cfg.h"
#include "ir/named_locals.h"
#include "ir/verify.h"
#include "ir/weight.h"

namespace reloop::builder {
namespace {

void expect_count(std::string_view user, std::size_t needed, const char* thing, std::size_t given) {
  if (needed == given) return;
  fail_needs(user, std::to_string(needed) + " " + thing + (needed == 1 ? "" : "s"), std::to_string(given));
}

// Code generation tries to keep the values of one variable in one local. A block's parameter and its
// arguments are a variable too, though the client has declared none. Going backwards lets that of a loop
// spread through the merges in its body.
void give_params_variables(ir::Body& body) {
  for (std::size_t block = body.blocks.size(); block-- > 0;) {
    for (const ir::Edge& edge : body.blocks[block].edges) {
      for (std::size_t i = 0; i < edge.args.size(); ++i) {
        ir::Inst& param = body[body.blocks[edge.to].params[i]];
        if (param.variable == kNone) param.variable = body.add_variable(param.type);
        ir::Inst& argument = body[edge.args[i]];
        if (argument.variable == kNone && !body.is_blockless(edge.args[i]))
          argument.variable = param.variable;
      }
    }
  }
}

}  // namespace

FunctionState::FunctionState(ModuleState& owner, std::uint32_t index) : owner_(owner), index_(index) {
  add_block("entry");
  for (const ir::Type type : owner_.module.signature(index_).params) {
    const ir::Operation assign = ir::Operation::of(ir::Op::LocalSet, body().add_variable(type));
    body().append(0, assign, ir::Type::Void, {body().add_param(0, type)});
  }
}

ir::Body& FunctionState::body() const { return owner_.module.functions[index_].body; }

ir::Block& FunctionState::open_block() const {
  if (!is_open()) fail("the block has its terminator already; enter another block first");
  return body().blocks[blocks_[current_].last];
}

void FunctionState::locate(Error& error) const {
  error.function = owner_.module.function_label(index_);
  if (!error.block) error.block = ir::block_label(body(), current_);
}

std::uint32_t FunctionState::resolve(Handle handle, Kind kind, std::string_view user) const {
  expect_kind(handle, kind, user);
  const std::size_t count = kind == Kind::Block   ? blocks_.size()
                            : kind == Kind::Value ? body().value_count()
                                                  : body().variables.size();
  if (handle.owner != this || handle.bits >= count) {
    fail_user(user, "was given " + std::string(describe(kind)) + " of another function");
  }
  return static_cast<std::uint32_t>(handle.bits);
}

// Of a number: the type that it has where nothing else decides.
ir::Type FunctionState::type_of(Handle operand, std::string_view user) const {
  if (is_number(operand)) return operand.kind == Kind::Float ? ir::Type::F64 : ir::Type::I32;
  if (operand.kind == Kind::Variable) return body().variables[resolve(operand, Kind::Variable, user)].type;
  return body()[ir::Value{resolve(operand, Kind::Value, user)}].type;
}

// The type that `operands` share: numbers decide only if there is nothing else.
ir::Type FunctionState::open_type(std::span<const Operand> operands, std::string_view user) const {
  ir::Type of_numbers = ir::Type::I32;
  bool has_number = false;
  std::optional<ir::Type> common;
  for (const Operand& operand : operands) {
    if (operand.handle.kind == Kind::Float) of_numbers = ir::Type::F64;
    has_number |= is_number(operand.handle);
    if (is_number(operand.handle)) continue;
    const ir::Type type = type_of(operand.handle, user);
    common = common ? owner_.module.types.common_supertype(*common, type).value_or(*common) : type;
  }
  if (!common) return of_numbers;
  // A module that declares no types knows the reference to a function as a funcref.
  if (ir::is_defined(*common) && owner_.types.empty()) return ir::Type::FuncRef;
  return has_number ? ir::nullable(*common) : *common;
}

ir::Value FunctionState::read(Handle operand, ir::Type type, std::string_view user) {
  if (is_number(operand)) return body().constant(constant_of(operand, type, owner_.module.types, user));
  if (const ir::Type given = type_of(operand, user); !owner_.module.types.is_subtype(given, type))
    fail_needs(user, owner_.module.types.name_of(type), owner_.module.types.name_of(given));
  return ir::Value{
      static_cast<std::uint32_t>((operand.kind == Kind::Variable ? get(operand) : operand).bits)};
}

Handle FunctionState::param(std::uint32_t position) {
  if (position >= body().blocks[0].params.size()) fail("there is no parameter " + std::to_string(position));
  return handle_of(Kind::Variable, position);
}

void FunctionState::set_param_name(std::uint32_t position, std::string_view name) {
  body().variables[param(position).bits].name = name;
}

Handle FunctionState::add_variable(Type type, std::string_view name) {
  return handle_of(Kind::Variable, body().add_variable(owner_.types.use(type), std::string(name)));
}

Handle FunctionState::add_block(std::string_view name) {
  const BlockId block = body().add_block();
  blocks_.push_back({block});
  if (!name.empty()) {
    body().block_names.emplace_back(name);
    body().blocks[block].name = size_of(body().block_names) - 1;
  }
  return handle_of(Kind::Block, block);
}

Handle FunctionState::add_param(Handle block, Type type) {
  const BlockId id = resolve(block, Kind::Block, "add_param");
  if (blocks_[id].is_target) {
    throw Failure(Error{.cause = "a parameter is added after an edge to the block",
                        .block = ir::block_label(body(), id)});
  }
  return handle_of(Kind::Value, index_of(body().add_param(id, owner_.types.use(type))));
}

void FunctionState::enter(Handle block) { current_ = resolve(block, Kind::Block, "enter"); }

void FunctionState::set_position(std::string_view file, std::uint32_t line, std::uint32_t column) {
  if (line == 0) return body().start_position(ir::Position::None);
  if (file.empty() || file.find('\0') != std::string_view::npos)
    fail("a position needs the name of a file, without a zero byte in it");
  if (std::max(line, column) > ir::kMaxLineOrColumn)
    fail("a line or a column is at most " + std::to_string(ir::kMaxLineOrColumn));
  ir::Positions& positions = owner_.module.positions;
  body().start_position(positions.add({positions.add_file(file), line, column}));
}

Handle FunctionState::emit(std::string_view instruction, std::span<const Operand> operands) {
  const ir::Operation operation = parse_instruction(owner_, instruction, operands);
  return emit(operation, operands);
}

Handle FunctionState::address(Handle target, std::int32_t addend) {
  return emit(owner_.address_of(target, addend), {});
}

Handle FunctionState::stack(std::uint32_t size, std::uint32_t align) {
  const ir::Operation slot = ir::Operation::of(ir::Op::Stack, size, align);
  if (auto cause = ir::check_immediates(owner_.module, slot)) fail(std::move(*cause));
  return emit(slot, {});
}

Handle FunctionState::emit(ir::Operation operation, std::span<const Operand> operands) {
  ir::Block& block = open_block();
  if (info(operation.op).family == ir::Family::Stack) owner_.imply_memory();
  const std::string_view name = info(operation.op).name;
  const ir::Typing typing = ir::typing_of(owner_.module, operation);
  expect_count(name, typing.operand_count(), "operand", operands.size());
  if (ir::is_constant(operation.op)) return handle_of(Kind::Value, index_of(body().constant(operation)));

  std::size_t open_places = 0;
  while (open_places < operands.size() && typing.operand(open_places) == ir::kOpenType) ++open_places;
  const ir::Type open = open_type(operands.first(open_places), name);
  if (!ir::may_fill_open_type(operation.op, open)) fail_needs(name, "a reference", name_of(open));
  args_.clear();
  for (std::size_t i = 0; i < operands.size(); ++i) {
    args_.push_back(
        read(operands[i].handle, typing.operand(i) == ir::kOpenType ? open : typing.operand(i), name));
  }

  const bool narrows = ir::narrows_result(operation.op);
  const bool has_open_result = narrows || operation.op == ir::Op::Select;
  const ir::Type open_result = narrows ? ir::narrowed_result(operation.op, body()[args_[0]].type) : open;
  if (operation.op == ir::Op::SelectTyped) operation = ir::Operation::of(ir::Op::Select);
  const ir::Value value =
      body().make(operation, has_open_result ? std::span(&open_result, 1) : typing.results(), args_);
  if (info(operation.op).effects.may_throw && !ir::is_tail_call(operation.op)) {
    add_throwing(value);
  } else {
    block.code.push_back(value);
  }
  if (ir::is_tail_call(operation.op)) close(ir::Exit::TailCall);
  return typing.results().empty() ? Handle{} : handle_of(Kind::Value, index_of(value));
}

Handle FunctionState::result(Handle first, std::uint32_t position) {
  const ir::Value value = body().producer(ir::Value{resolve(first, Kind::Value, "result")});
  if (position >= body().result_count(value))
    fail("the instruction has no result " + std::to_string(position));
  return handle_of(Kind::Value, index_of(ir::Body::result(value, position)));
}

Handle FunctionState::get(Handle variable) {
  const std::uint32_t index = resolve(variable, Kind::Variable, "get");
  ir::Block& block = open_block();
  block.code.push_back(body().make(ir::Operation::of(ir::Op::LocalGet, index), body().variables[index].type));
  return handle_of(Kind::Value, index_of(block.code.back()));
}

void FunctionState::set(Handle variable, Handle value) {
  const std::uint32_t index = resolve(variable, Kind::Variable, "set");
  ir::Block& block = open_block();
  try {
    const ir::Value source = read(value, body().variables[index].type, "the assignment");
    block.code.push_back(body().make(ir::Operation::of(ir::Op::LocalSet, index), ir::Type::Void, {source}));
  } catch (Failure& failure) {
    Error& error = failure.errors.front();
    error.word = body().variables[index].name;
    if (!error.word.empty()) error.cause.insert(0, "variable " + quote(error.word) + ": ");
    throw;
  }
}

// The edge still lacks its arguments.
ir::Edge FunctionState::start_edge(Block to, float weight) {
  ir::Edge made{resolve(to.handle, Kind::Block, "an edge"), ir::capped_weight(weight)};
  if (made.to == 0) fail("an edge leads to the entry");
  if (!std::isfinite(weight) || weight < 0) fail("the weight of an edge must be finite and not negative");
  blocks_[made.to].is_target = true;
  return made;
}

ir::Edge FunctionState::make_edge(const Edge& edge) {
  ir::Edge made = start_edge(edge.to, edge.weight);
  const ir::ValueList& params = body().blocks[made.to].params;
  if (params.empty() && edge.args.empty()) return made;

  const std::string user = "the edge to " + quote(ir::block_label(body(), made.to));
  expect_count(user, params.size(), "argument", edge.args.size());
  for (std::size_t i = 0; i < params.size(); ++i) {
    made.args.push_back(read(edge.args[i].handle, body()[params[i]].type, user));
  }
  return made;
}

void FunctionState::close(ir::Exit exit) {
  open_block().exit = exit;
  open_block().position = body().current_position();
  blocks_[current_].is_closed = true;
}

void FunctionState::jump(const Edge& edge) {
  ir::Block& block = open_block();
  block.edges.push_back(make_edge(edge));
  close(ir::Exit::Goto);
}

void FunctionState::branch(Handle condition, const Edge& then, const Edge& otherwise) {
  ir::Block& block = open_block();
  block.operands.push_back(read(condition, ir::Type::I32, "branch"));
  block.edges.push_back(make_edge(then));
  block.edges.push_back(make_edge(otherwise));
  close(ir::Exit::If);
}

void FunctionState::switch_on(Handle value, std::span<const Case> cases, const Edge& otherwise) {
  ir::Block& block = open_block();
  const bool is_wide = is_number(value) || type_of(value, "switch_on") == ir::Type::I64;
  const ir::Type type = is_wide ? ir::Type::I64 : ir::Type::I32;
  block.operands.push_back(read(value, type, "switch_on"));
  for (const Case& item : cases) {
    block.cases.push_back(
        {constant_of(Operand(item.value).handle, type, owner_.module.types, "a case").bits(),
         size_of(block.edges)});
    block.edges.push_back(make_edge(item.edge));
  }
  block.edges.push_back(make_edge(otherwise));

  std::stable_sort(block.cases.begin(), block.cases.end(),
                   [](ir::Case a, ir::Case b) { return a.value < b.value; });
  const auto twice = std::adjacent_find(block.cases.begin(), block.cases.end(),
                                        [](ir::Case a, ir::Case b) { return a.value == b.value; });
  if (twice != block.cases.end())
    fail("two cases have the value " + std::to_string(cases[twice->edge].value));
  close(ir::Exit::Switch);
}

void FunctionState::ret(std::span<const Operand> results) {
  ir::Block& block = open_block();
  const std::vector<ir::Type>& types = owner_.module.signature(index_).results;
  expect_count("ret", types.size(), "result", results.size());
  for (std::size_t i = 0; i < types.size(); ++i)
    block.operands.push_back(read(results[i].handle, types[i], "ret"));
  close(ir::Exit::Return);
}

void FunctionState::unreachable() { close(ir::Exit::Unreachable); }

void FunctionState::finish(ir::Module& copy, bool keeps_named_locals) const {
  ir::Function& function = copy.functions[index_];
  const auto reject = [&](BlockId block, const char* cause) {
    throw Failure(Error{cause, copy.function_label(index_), ir::block_label(function.body, block)});
  };
  if (function.import) {
    const ir::Block& entry = function.body.blocks[0];
    const bool has_code = blocks_.size() > 1 || !is_open() || entry.code.size() > entry.params.size();
    if (has_code) reject(0, "an imported function cannot have code");
    for (std::size_t i = 0; i < entry.params.size(); ++i)
      function.param_names.push_back(function.body.variables[i].name);
    function.body = {};
    return;
  }
  for (BlockId block = 0; block < blocks_.size(); ++block) {
    if (!blocks_[block].is_closed) reject(block, "the block is left open: it has no terminator");
  }
  ir::verify_function(copy, index_, ir::Form::Variables);
  keeps_named_locals ? ir::build_ssa_around_named_locals(function.body) : ir::build_ssa(function.body);
  give_params_variables(function.body);
}

}  // namespace reloop::builder
