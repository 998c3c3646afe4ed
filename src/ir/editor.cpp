#include "ir/editor.h"

#include "ir/funnels.h"
#include "ir/placeholders.h"
#include "ir/ssa.h"

namespace reloop::ir {

void Editor::finish() {
  RELOOP_ASSERT(temporaries_.empty());
  if (has_replacements()) apply_replacements();
  if (replace_placeholders(body_)) note(Changed::Values);
  if (std::exchange(has_new_graph_, false) && analyses_ != nullptr) analyses_->reset(body_);
}

void Editor::apply_replacements() {
  replacement_.resize(std::max(replacement_.size(), body_.value_count()), Value::None);
  bool any_param = false;
  bool any_inst = false;
  for (const Value value : replaced_) {
    resolve(value);  // From here on, one step is enough.
    (body_[value].op == Op::Param ? any_param : any_inst) = true;
  }
  const auto goes = [this](Value value) { return replacement_[value] != Value::None; };
  const auto rename = [&](Value& value) {
    if (goes(value)) value = replacement_[value];
  };
  if (any_param) remove_params_if(goes);
  for (Value& operand : body_.all_operands()) rename(operand);
  for (Block& block : body_.blocks) {
    if (any_inst) block.code.erase_if(goes);
    for_each_exit_use(block, rename);
  }
  replacement_.assign(0);
  replaced_.clear();
}

Value Editor::make_param(Type type, std::uint32_t variable) {
  const Value param = body_.make(Operation::of(Op::Param), type);
  set_variable(param, variable);
  return param;
}

void Editor::rewrite(Value inst, const Operation& operation, std::span<const Value> args) {
  body_.rewrite(inst, operation, args);
  note(Changed::Values);
}

void Editor::set_operation(Value inst, const Operation& operation) {
  RELOOP_ASSERT(!body_.is_constant(inst));
  static_cast<Operation&>(body_[inst]) = operation;
  note(Changed::Values);
}

void Editor::set_type(Value inst, Type type) {
  body_[inst].type = type;
  set_variable(inst, kNone);
  note(Changed::Values);
}

void Editor::set_operand(Value inst, std::size_t index, Value value) {
  set_use(body_.operands(inst)[index], value);
}

void Editor::replace(Value value, Value by) {
  RELOOP_ASSERT(is_reference(body_[value].type)
                    ? is_reference(body_[by].type)
                    : body_[value].type == body_[by].type && body_[value].type != Type::Void);
  RELOOP_ASSERT(!is_replaced(value) && resolve(by) != value);
  if (index_of(value) >= replacement_.size()) replacement_.resize(body_.value_count(), Value::None);
  replacement_[value] = by;
  replaced_.push_back(value);
  note(Changed::Values);
}

Value Editor::append(BlockId block, Value inst) {
  note(Changed::Values);
  return body_.blocks[block].code.push_back(inst);
}

void Editor::set_code(BlockId block, InstList code) {
  if (code == body_.blocks[block].code) return;
  body_.blocks[block].code = std::move(code);
  note(Changed::Values);
}

void Editor::prepend_code(BlockId block, InstList code) {
  if (code.empty()) return;
  code.append(body_.blocks[block].code.begin(), body_.blocks[block].code.end());
  set_code(block, std::move(code));
}

void Editor::move_code(BlockId from, std::size_t first, BlockId to) {
  RELOOP_ASSERT(from != to);
  const InstList& code = body_.blocks[from].code;
  body_.blocks[to].code.append(code.begin() + first, code.end());
  truncate_code(from, first);
}

void Editor::truncate_code(BlockId block, std::size_t size) {
  body_.blocks[block].code.truncate(size);
  note(Changed::Values);
}

Value Editor::add_param(BlockId block, Value param) {
  RELOOP_ASSERT(body_[param].op == Op::Param);
  note(Changed::Values);
  return body_.blocks[block].params.push_back(param);
}

void Editor::set_entry_params(ValueList params) {
  body_.blocks[0].params = std::move(params);
  note(Changed::Values);
}

BlockId Editor::add_block(std::uint32_t name) {
  const BlockId block = body_.add_block();
  set_name(block, name);
  note(Changed::Graph);
  return block;
}

std::uint32_t Editor::add_name(std::string name) {
  body_.block_names.push_back(std::move(name));
  return size_of(body_.block_names) - 1;
}

void Editor::clear_block(BlockId block) {
  body_.blocks[block] = {};
  note(Changed::Graph);
}

BlockId Editor::split_block(BlockId block, std::size_t position) {
  const BlockId rest = add_block();
  move_code(block, position, rest);
  set_ending(rest, take_ending(block));
  return rest;
}

void Editor::remove_unreachable_blocks() {
  if (ir::remove_unreachable_blocks(body_)) note(Changed::Graph);
}

void Editor::set_ending(BlockId block, Ending ending) {
  if (ending.position == Position::None) ending.position = body_.current_position();
  body_.blocks[block].set_ending(std::move(ending));
  note(Changed::Graph);
}

void Editor::set_goto(BlockId block, Edge edge) {
  Ending jump = Ending::jump(std::move(edge));
  jump.position = body_.blocks[block].position;
  set_ending(block, std::move(jump));
}

Ending Editor::take_ending(BlockId block) {
  note(Changed::Graph);
  return std::exchange<Ending>(body_.blocks[block], {});
}

void Editor::set_edge(EdgeRef edge, Edge replacement) {
  body_[edge] = std::move(replacement);
  note(Changed::Graph);
}

void Editor::redirect(EdgeRef edge, BlockId to) {
  RELOOP_ASSERT(body_[edge].args.size() == body_.blocks[to].params.size());
  body_[edge].to = to;
  note(Changed::Graph);
}

BlockId Editor::split_edges(std::span<const EdgeRef> edges) {
  note(Changed::Graph);
  return funnel(body_, edges);
}

std::uint32_t Editor::add_temporary_for(Value value) {
  temporaries_.push_back(body_[value].variable);
  return body_.add_variable(body_[value].type);
}

void Editor::rebuild_ssa() {
  RELOOP_ASSERT(!has_replacements());
  const std::uint32_t first = size_of(body_.variables) - size_of(temporaries_);
  build_ssa(body_);
  for (std::uint32_t index = 0; index < body_.value_count(); ++index) {
    std::uint32_t& variable = body_[Value{index}].variable;
    if (variable != kNone && variable >= first) variable = temporaries_[variable - first];
  }
  body_.variables.resize(first);
  temporaries_.clear();
  note(Changed::Graph);
}

}  // namespace reloop::ir
