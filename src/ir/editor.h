// The one way to change a body in SSA form. Passes see the body as const, so the editor knows of every
// change: it tells the pipeline how much a pass did, and marks the analyses as stale when the graph changes.
//
// The body need be valid again only by `finish`. Whatever adds a value invalidates references to instructions
// and spans of operands, and whatever adds a block invalidates references into the other blocks.
#pragma once

#include <algorithm>

#include "ir/analyses.h"

namespace reloop::ir {

class Editor {
 public:
  explicit Editor(Body& body, Analyses* analyses = nullptr) : body_(body), analyses_(analyses) {}

  [[nodiscard]] const Body& body() const { return body_; }

  // Carries out the replacements, and lets the analyses be asked again. The pipeline calls it after each
  // pass.
  void finish();
  // How many changes were made since the last call.
  std::uint32_t take_edit_count() { return std::exchange(edit_count_, 0); }

  // Values that no block lists yet. `args` must not point into the body's operands.

  Value constant(const Operation& operation) { return body_.constant(operation); }
  Value constant(Type type, std::uint64_t bits) { return body_.constant(type, bits); }
  Value caught(std::uint32_t position, Type type) { return body_.caught(position, type); }
  Value make(const Operation& operation, Type type, std::initializer_list<Value> args = {}) {
    return body_.make(operation, type, args);
  }
  Value make(const Operation& operation, std::span<const Type> results, std::span<const Value> args) {
    return body_.make(operation, results, args);
  }
  Value make_param(Type type, std::uint32_t variable = kNone);
  // A copy of an instruction or a parameter of `source`, which may be this body, with the same operands.
  Value clone(const Body& source, Value value) { return body_.clone(source, value); }

  // Positions. Code keeps its own wherever it moves, and so does a copy or a rewritten instruction.

  // Gives this position to the instructions and endings that `make` makes, but for copies of those that have
  // one.
  template <class Make>
  void at(Position position, const Make& make) {
    const Position outer = body_.current_position();
    body_.start_position(position);
    make();
    body_.start_position(outer);
  }
  // For an instruction whose only trap comes to be that of another.
  void set_position(Value inst, Position position) { body_.set_position(inst, position); }
  // These are for code that comes to stand for code from `other` too. It keeps its position only if that is
  // the same.
  void merge_position(Value inst, Position other) {
    body_.set_position(inst, common_position(body_.position(inst), other));
  }
  void merge_ending_position(BlockId block, Position other) {
    body_.blocks[block].position = common_position(body_.blocks[block].position, other);
  }

  // Instructions.

  // Turns an instruction into another with results of the same types.
  void rewrite(Value inst, const Operation& operation, std::span<const Value> args);
  // The same with the operands that it has.
  void set_operation(Value inst, const Operation& operation);
  // For an instruction whose readers are all about to take the new type.
  void set_type(Value inst, Type type);
  void set_operand(Value inst, std::size_t index, Value value);
  // Says which variable a value stands for: see Inst::variable.
  void set_variable(Value value, std::uint32_t variable) { body_[value].variable = variable; }

  // Every use of `value` is to read `by`, and `value` is to leave its block. That happens in one sweep, at
  // `finish`. `by` may itself be replaced, before or after, but never in a circle. Its type is that of
  // `value`, or a subtype.
  void replace(Value value, Value by);
  [[nodiscard]] bool has_replacements() const { return !replaced_.empty(); }
  [[nodiscard]] bool is_replaced(Value value) const {
    return index_of(value) < replacement_.size() && replacement_[value] != Value::None;
  }
  // What stands for `value` in the end: itself, if nothing replaces it.
  Value resolve(Value value) {
    Value last = value;
    while (is_replaced(last)) last = replacement_[last];
    while (value != last) value = std::exchange(replacement_[value], last);
    return last;
  }

  // These replace each value that something reads by `map(value)`, which may add values but no blocks.
  template <class Map>
  void map_operands(Value inst, const Map& map) {
    for (std::uint32_t i = 0; i < body_[inst].operand_count; ++i) {
      const Value operand = body_.operands(inst)[i];
      if (const Value mapped = map(operand); mapped != operand) set_operand(inst, i, mapped);
    }
  }
  template <class Map>
  void map_exit_uses(BlockId block, const Map& map) {
    for_each_exit_use(body_.blocks[block], [&](Value& value) { set_use(value, map(value)); });
  }

  // The code and the parameters of blocks.

  // These return the instruction.
  Value append(BlockId block, Value inst);
  Value append(BlockId block, const Operation& operation, Type type, std::initializer_list<Value> args = {}) {
    return append(block, make(operation, type, args));
  }
  void set_code(BlockId block, InstList code);
  // Puts these instructions before those that the block has.
  void prepend_code(BlockId block, InstList code);
  // Moves the instructions of `from`, from this position on, to the end of `to`.
  void move_code(BlockId from, std::size_t first, BlockId to);
  void truncate_code(BlockId block, std::size_t size);
  template <class Test>
  void remove_code_if(BlockId block, const Test& is_doomed) {
    if (body_.blocks[block].code.erase_if(is_doomed)) note(Changed::Values);
  }

  // The edges into the block must come to have an argument for it. These return the parameter.
  Value add_param(BlockId block, Value param);
  Value add_param(BlockId block, Type type, std::uint32_t variable = kNone) {
    return add_param(block, make_param(type, variable));
  }
  // Removes parameters, and their arguments. The entry keeps its own.
  template <class Test>
  void remove_params_if(const Test& is_doomed);
  // For a change of the function's signature.
  void set_entry_params(ValueList params);

  // Blocks and edges.

  // It traps until it gets an ending. `name` is in Body::block_names.
  BlockId add_block(std::uint32_t name = kNone);
  void set_name(BlockId block, std::uint32_t name) { body_.blocks[block].name = name; }
  std::uint32_t add_name(std::string name);
  // Leaves a block without parameters, code or edges.
  void clear_block(BlockId block);
  // Moves the instructions from this position on, and the ending, to a new block. `block` awaits an ending.
  BlockId split_block(BlockId block, std::size_t position);
  void remove_unreachable_blocks();

  void set_ending(BlockId block, Ending ending);
  // The jump has the position of the ending that it replaces.
  void set_goto(BlockId block, Edge edge);
  // The block is left to trap.
  Ending take_ending(BlockId block);
  void set_exit_operand(BlockId block, std::size_t index, Value value) {
    set_use(body_.blocks[block].operands[index], value);
  }

  void set_edge(EdgeRef edge, Edge replacement);
  // The new target takes the same arguments.
  void redirect(EdgeRef edge, BlockId to);
  void set_argument(EdgeRef edge, std::size_t index, Value value) { set_use(body_[edge].args[index], value); }
  // Sends edges that have one target through a new block, and returns that.
  BlockId split_edges(std::span<const EdgeRef> edges);

  // A pass that breaks dominance can send the values concerned through temporaries, with LocalSet and
  // LocalGet, and have SSA form built anew. That numbers all values and blocks anew.
  std::uint32_t add_temporary_for(Value value);
  void rebuild_ssa();

 private:
  // `Values` promises the same blocks and edges.
  enum class Changed : std::uint8_t { Values, Graph };

  void note(Changed changed) {
    ++edit_count_;
    if (changed != Changed::Graph) return;
    has_new_graph_ = true;
    if (analyses_ != nullptr) analyses_->mark_stale();
  }
  void set_use(Value& use, Value value) {
    if (std::exchange(use, value) != value) note(Changed::Values);
  }
  void apply_replacements();

  Body& body_;
  Analyses* analyses_;
  std::uint32_t edit_count_ = 0;
  bool has_new_graph_ = false;
  ValueMap<Value> replacement_;
  Worklist<Value> replaced_;
  std::vector<std::uint32_t> temporaries_;  // for each, the variable that its value stood for
};

template <class Test>
void Editor::remove_params_if(const Test& is_doomed) {
  Worklist<bool> is_affected(body_.blocks.size());
  bool any = false;
  for (BlockId id = 1; id < body_.blocks.size(); ++id) {
    const ValueList& params = body_.blocks[id].params;
    is_affected[id] = std::any_of(params.begin(), params.end(), is_doomed);
    any |= is_affected[id];
  }
  if (!any) return;
  for (Block& block : body_.blocks) {
    for (Edge& edge : block.edges) {
      if (!is_affected[edge.to]) continue;
      std::size_t kept = 0;
      for (std::size_t i = 0; i < edge.args.size(); ++i) {
        if (!is_doomed(body_.blocks[edge.to].params[i])) edge.args[kept++] = edge.args[i];
      }
      edge.args.truncate(kept);
    }
  }
  for (BlockId id = 1; id < body_.blocks.size(); ++id) {
    if (is_affected[id]) body_.blocks[id].params.erase_if(is_doomed);
  }
  note(Changed::Values);
}

}  // namespace reloop::ir
