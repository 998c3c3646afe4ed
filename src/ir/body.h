// The code of one function: blocks with parameters, edges with arguments, and WebAssembly's own instructions.
//
// Invariants (ir/verify.h checks them):
// - Block 0 is the entry. Its parameters are the function's, and no edge leads to it.
// - A value's definition dominates its uses. Constants belong to no block and may be used anywhere.
// - In SSA form every block is reachable.
// - A value may stand wherever a supertype of its type is needed, and may itself have a supertype of what its
//   instruction gives.
// - Handlers cover the last instruction of their block, which has no other call. Its results exist
//   only beyond the block's first edge. Only the arguments of handlers may be Op::Caught values.
//
// Readers and the builder first make *variable form*, which may have unreachable blocks, and LocalGet and
// LocalSet instructions on `variables`. build_ssa (ir/ssa.h) removes both. From then on, a body changes only
// through an Editor (ir/editor.h).
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "ir/operation.h"
#include "ir/positions.h"
#include "reloop/engine.h"
#include "support/table.h"

namespace reloop::ir {

// Names an instruction, and its first result if it has one. A block parameter is an Op::Param. The further
// results of a call are the Op::Result values right after it; they are not listed in Block::code.
enum class Value : std::uint32_t { None = kNone };

// For most functions it needs no allocation.
template <class T>
using ValueMap = Table<Value, T, 2 * kStackBytes / sizeof(T)>;

using ValueList = List<Value, 4>;
using InstList = List<Value, 8>;

struct Inst : Operation {
  Type type = Type::Void;
  bool has_further_results = false;
  std::uint16_t operand_count = 0;
  std::uint32_t first_operand = 0;
  std::uint32_t variable = kNone;  // the variable that first held it: its name, and a hint for locals
};

struct Edge {
  BlockId to = 0;
  float weight = 1;
  ValueList args;
};

using EdgeList = List<Edge, 2>;

struct Case {
  std::uint64_t value;  // zero-extended
  std::uint32_t edge;   // several cases may share an edge, the default's too

  bool operator==(const Case&) const = default;
};

enum class Exit : std::uint8_t {
  Goto,         // one edge
  If,           // operands: an i32; edges: then, else
  Switch,       // operands: an i32 or i64; cases, sorted by value; the last edge is the default
  Return,       // operands: the results
  TailCall,     // the last instruction is a return_call or return_call_indirect, of type Void
  Unreachable,  // traps
  Try,          // the last instruction is a call; edges: where it returns to, then one handler or more
  Throw,        // the last instruction is a throw or a throw_ref; edges: its handlers, if any
};

// What the engine is told of it. A tail call and a throw are code that leaves by itself.
constexpr Terminator terminator_of(Exit exit) {
  switch (exit) {
    case Exit::Goto:
    case Exit::Try: return Terminator::Goto;
    case Exit::If: return Terminator::If;
    case Exit::Switch: return Terminator::Switch;
    case Exit::Return: return Terminator::Return;
    case Exit::TailCall:
    case Exit::Throw:
    case Exit::Unreachable: break;
  }
  return Terminator::Unreachable;
}

// In place of the tag of a handler that takes every exception.
inline constexpr std::uint32_t kAnyTag = kNone;
// The weight of a handler that was given none.
inline constexpr float kColdWeight = 0;

// How a block ends: its terminator.
struct Ending {
  Exit exit = Exit::Unreachable;
  ValueList operands;
  EdgeList edges;
  std::vector<Case> cases;
  List<std::uint32_t> tags;  // for each handler. The first that matches wins, and none follows kAnyTag
  Position position = Position::None;

  static Ending jump(Edge edge);
  static Ending branch(Value condition, Edge then_edge, Edge else_edge);
  static Ending returning(ValueList results) { return {Exit::Return, std::move(results)}; }

  // The handlers are the last edges.
  [[nodiscard]] std::uint32_t first_handler() const { return size_of(edges) - size_of(tags); }
  [[nodiscard]] bool is_handler(std::size_t edge) const { return edge >= first_handler(); }
  [[nodiscard]] std::uint32_t tag_of(std::size_t edge) const { return tags[edge - first_handler()]; }
  [[nodiscard]] bool catches_all() const { return !tags.empty() && tags.back() == kAnyTag; }
  void add_handler(std::uint32_t tag, Edge edge) {
    RELOOP_ASSERT(!catches_all());
    tags.push_back(tag);
    edges.push_back(std::move(edge));
  }

  // Whether its one operand chooses among its edges.
  [[nodiscard]] bool is_conditional() const {
    switch (exit) {
      case Exit::If:
      case Exit::Switch: return true;
      case Exit::Goto:
      case Exit::Return:
      case Exit::TailCall:
      case Exit::Try:
      case Exit::Throw:
      case Exit::Unreachable: break;
    }
    return false;
  }
  // The edge that it then takes for an operand with these bits.
  [[nodiscard]] std::uint32_t edge_taken(std::uint64_t bits) const;
  // For a switch that `lower-switches` has left, the edge of each value from 0 to its last case.
  [[nodiscard]] std::vector<std::uint32_t> edges_by_value() const;
};

// Short lists lie within the block, so adding a block invalidates references to the items of all the others.
struct Block : Ending {
  std::uint32_t name = kNone;  // in Body::block_names; copies of a block share it
  ValueList params;
  InstList code;

  void set_ending(Ending ending) { static_cast<Ending&>(*this) = std::move(ending); }
  void set_goto(Edge edge) { set_ending(jump(std::move(edge))); }
};

// One edge: body.blocks[from].edges[index].
struct EdgeRef {
  BlockId from;
  std::uint32_t index;
};

struct Variable {
  Type type = Type::I32;
  std::string name;            // may be empty
  bool has_own_local = false;  // Its LocalGet and LocalSet stay in SSA form: see ir/named_locals.h.
};

class Body {
 public:
  std::vector<Block> blocks;
  std::vector<Variable> variables;
  std::vector<std::string> block_names;
  bool may_have_placeholders = false;  // see ir/placeholders.h

  // Adding a value invalidates references to instructions, and spans of operands.
  Inst& operator[](Value value) { return insts_[index_of(value)]; }
  const Inst& operator[](Value value) const { return insts_[index_of(value)]; }
  Edge& operator[](EdgeRef edge) { return blocks[edge.from].edges[edge.index]; }
  const Edge& operator[](EdgeRef edge) const { return blocks[edge.from].edges[edge.index]; }
  // The size for a ValueMap. Values that no block lists any more still count, until `compact`.
  [[nodiscard]] std::uint32_t value_count() const { return size_of(insts_); }

  std::span<Value> operands(Value value) {
    return {operands_.data() + (*this)[value].first_operand, (*this)[value].operand_count};
  }
  [[nodiscard]] std::span<const Value> operands(Value value) const {
    return {operands_.data() + (*this)[value].first_operand, (*this)[value].operand_count};
  }
  // The operands of all instructions, those that no block lists any more included.
  std::span<Value> all_operands() { return operands_; }
  [[nodiscard]] std::span<const Value> all_operands() const { return operands_; }

  [[nodiscard]] std::uint32_t result_count(Value value) const {
    if (!(*this)[value].has_further_results)
      return static_cast<std::uint32_t>((*this)[value].type != Type::Void);
    std::uint32_t count = 1;
    while (index_of(value) + count < value_count() && (*this)[result(value, count)].op == Op::Result) ++count;
    return count;
  }
  static Value result(Value value, std::uint32_t position) { return Value{index_of(value) + position}; }
  // The instruction that `value` is a result of.
  [[nodiscard]] Value producer(Value value) const {
    return (*this)[value].op == Op::Result ? Value{index_of(value) - (*this)[value].result_position()}
                                           : value;
  }
  [[nodiscard]] bool is_constant(Value value) const { return ir::is_constant((*this)[value].op); }

  [[nodiscard]] bool is_placeholder(Value value) const {
    return (*this)[value].op == Op::RefNull && is_non_null((*this)[value].type);
  }
  [[nodiscard]] bool is_caught(Value value) const { return (*this)[value].op == Op::Caught; }
  // Whether it belongs to no block. Equal ones are one value.
  [[nodiscard]] bool is_blockless(Value value) const { return is_constant(value) || is_caught(value); }
  [[nodiscard]] bool has_handlers() const;
  // `variable` may be kNone.
  [[nodiscard]] bool has_own_local(std::uint32_t variable) const {
    return variable < variables.size() && variables[variable].has_own_local;
  }
  // Whether a handler hands on the exception itself, as an exnref.
  [[nodiscard]] bool takes_exception(const Edge& handler) const;

  // Where in the source an instruction comes from. That of a constant or a parameter means nothing.
  [[nodiscard]] Position position(Value value) const {
    return index_of(value) < positions_.size() ? positions_[index_of(value)] : current_position_;
  }
  void set_position(Value value, Position position);
  // The values that are made from here on have this position.
  void start_position(Position position) {
    if (position == current_position_) return;
    positions_.resize(value_count(), current_position_);
    current_position_ = position;
  }
  [[nodiscard]] Position current_position() const { return current_position_; }
  [[nodiscard]] bool has_positions() const;
  // Replaces the position of each value and each ending that has one by `map(position)`.
  template <class Map>
  void map_positions(const Map& map) {
    start_position(Position::None);
    const auto replace = [&](Position& position) {
      if (position != Position::None) position = map(position);
    };
    for (Position& position : positions_) replace(position);
    for (Block& block : blocks) replace(block.position);
  }

  BlockId add_block();
  Value add_param(BlockId block, Type type);
  std::uint32_t add_variable(Type type, std::string name = {});

  // Makes an instruction that no block lists yet. `args` must not point into this body's operands.
  Value make(const Operation& operation, Type type, std::span<const Value> args) {
    const Operation copy = operation;  // it may be one of this body's
    Inst& inst = insts_.emplace_back();
    static_cast<Operation&>(inst) = copy;
    inst.type = type;
    inst.operand_count = static_cast<std::uint16_t>(args.size());
    inst.first_operand = size_of(operands_);
    operands_.append(args.begin(), args.end());
    return Value{value_count() - 1};
  }
  Value make(const Operation& operation, Type type, std::initializer_list<Value> args = {}) {
    return make(operation, type, std::span(args.begin(), args.size()));
  }
  Value make(const Operation& operation, std::span<const Type> results, std::span<const Value> args);
  // Makes an instruction at the end of a block.
  Value append(BlockId block, Operation operation, Type type, std::initializer_list<Value> args = {});
  // Makes a copy of an instruction or parameter of `source`, which may be this body, with the same operands
  // and position.
  Value clone(const Body& source, Value value);
  // Turns an instruction into another with the same results. `args` must not point into this body's operands.
  void rewrite(Value value, Operation operation, std::span<const Value> args);

  // Equal constants are one value.
  Value constant(const Operation& operation);
  // A number from its bits. Bits of 0 give the zero or null of any type, or else a placeholder, which
  // building SSA form and Editor::finish replace.
  Value constant(Type type, std::uint64_t bits);

  // Also visits those that nothing reads any more, and what is caught.
  template <class Visit>
  void for_each_constant(const Visit& visit) const {
    for (const Value constant : constants_) {
      if (constant != Value::None) visit(constant);
    }
  }

  // What a handler receives: one of its tag's values, or at Operation::kWholeException the exnref.
  Value caught(std::uint32_t position, Type type) {
    return constant(Operation::of(Op::Caught, index_of(type), position));
  }
  // Appends the tag's values to the arguments of a handler, and then, if asked for, the exnref.
  void add_payload(Edge& handler, std::span<const Type> values, bool takes_exception);

  // Drops the values that no block mentions, and numbers the rest anew.
  void compact() { *this = take_compacted(); }
  // The same into a new body, of just the size that it needs. This one is left empty, and keeps its memory.
  [[nodiscard]] Body take_compacted();

  // Keeps the memory.
  void clear();

  // For one who is about to work on a body that has left the cache.
  void prefetch() const;

 private:
  Value& constant_slot(const Operation& operation);
  void make_room_for_constants(std::size_t count);

  List<Inst> insts_;
  List<Value> operands_;
  List<Value> constants_;  // a hash set with open addressing
  std::uint32_t constant_count_ = 0;
  List<Position> positions_;                    // of the first values; empty in a body without positions
  Position current_position_ = Position::None;  // of all the others
};

// Calls `visit` with a reference to each value that a block's terminator and edges read.
template <class AnyBlock, class Visit>
void for_each_exit_use(AnyBlock& block, const Visit& visit) {
  for (auto& value : block.operands) visit(value);
  for (auto& edge : block.edges) {
    for (auto& value : edge.args) visit(value);
  }
}

// The same for the operands of these instructions. Mostly they lie side by side, and one loop over such a run
// spares a loop for each instruction, whose length a processor cannot predict.
template <class AnyBody, class Visit>
void for_each_operand(AnyBody& body, std::span<const Value> code, const Visit& visit) {
  const auto operands = body.all_operands();
  for (auto inst = code.begin(); inst != code.end();) {
    const std::uint32_t first = body[*inst].first_operand;
    std::uint32_t end = first;
    for (; inst != code.end() && body[*inst].first_operand == end; ++inst) end += body[*inst].operand_count;
    for (auto& value : operands.subspan(first, end - first)) visit(value);
  }
}

// The same for all that a block reads, its instructions' operands first.
template <class AnyBody, class AnyBlock, class Visit>
void for_each_use(AnyBody& body, AnyBlock& block, const Visit& visit) {
  for_each_operand(body, block.code, visit);
  for_each_exit_use(block, visit);
}

}  // namespace reloop::ir
