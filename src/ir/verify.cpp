#include "ir/verify.h"

#include "ir/cfg.h"
#include "ir/typing.h"
#include "support/failure.h"

namespace reloop::ir {
namespace {

class BodyVerifier {
 public:
  BodyVerifier(const Module& module, std::uint32_t function, Form form)
      : module_(module),
        signature_(module.signature(function)),
        body_(module.functions[function].body),
        form_(form),
        definitions_(body_.value_count()) {}

  void run() {
    if (body_.blocks.empty()) fail("the function has no blocks");
    for (block_ = 0; block_ < body_.blocks.size(); ++block_) record_definitions();
    cfg_.compute(body_);
    graph::Dominators dominators;
    dominators.compute(cfg_.graph, cfg_.order);
    dominance_.compute(cfg_.graph, cfg_.order, dominators);

    ways_in_.resize(body_.blocks.size());
    for (const BlockId from : cfg_.order.nodes()) {
      for (const BlockId to : cfg_.graph.successors(from))
        ways_in_[to] += dominance_.dominates(to, from) ? 0 : 1;
    }

    block_ = 0;
    if (types_of(block().params) != signature_.params) {
      reject("the entry's parameters are not the function's, " + module_.types.describe(signature_.params));
    }
    for (; block_ < body_.blocks.size(); ++block_) {
      if (form_ == Form::Ssa && !cfg_.order.reaches(block_)) reject("the block is unreachable");
      position_ = 0;
      for (const Value inst : block().code) ++position_, check_instruction(inst);
      ++position_;
      check_exit();
    }
  }

 private:
  struct Definition {
    BlockId block = kNone;
    std::uint32_t position = 0;  // 0 for a parameter; instructions count from 1
  };

  [[nodiscard]] const Block& block() const { return body_.blocks[block_]; }
  static std::string value_label(Value value) { return "value " + std::to_string(index_of(value)); }

  [[noreturn]] void reject(std::string cause) const {
    throw Failure(Error{.cause = std::move(cause), .block = block_label(body_, block_)});
  }

  void check_exists(Value value) const {
    if (index_of(value) >= body_.value_count()) reject(value_label(value) + " does not exist");
  }

  void define(Value value, std::uint32_t position) {
    check_exists(value);
    if (definitions_[value].block != kNone) reject(value_label(value) + " is defined twice");
    definitions_[value] = {block_, position};
    const Inst& inst = body_[value];
    if ((inst.op == Op::Param) != (position == 0))
      reject(value_label(value) + " is listed in the wrong place");
    if (inst.variable != kNone && inst.variable >= body_.variables.size()) {
      reject(value_label(value) + " is named after an unknown variable");
    }
  }

  // Also checks all that the graph analyses and the messages rely on.
  void record_definitions() {
    if (block().name != kNone && block().name >= body_.block_names.size())
      fail("a block has an unknown name");
    for (const Value param : block().params) define(param, 0);
    std::uint32_t position = 0;
    for (const Value inst : block().code) define(inst, ++position);
    for (const Edge& edge : block().edges) {
      if (edge.to >= body_.blocks.size())
        reject("an edge leads to the unknown block " + std::to_string(edge.to));
      if (edge.to == 0) reject("an edge leads to the entry");
    }
  }

  // Checks that `value` can be read here, and returns its type.
  [[nodiscard]] Type use(Value value) const {
    check_exists(value);
    const Type type = body_[value].type;
    if (type == Type::Void) reject(value_label(value) + " is used, but has no result");
    if (body_.is_placeholder(value)) reject("a placeholder is left");
    if (body_.is_constant(value)) return type;
    if (body_.is_caught(value)) reject("what is caught can only be the argument of a handler");
    const Definition definition = definitions_[body_.producer(value)];
    if (definition.block == kNone) reject(value_label(value) + " is used, but no block defines it");
    if (!cfg_.order.reaches(block_)) return type;
    const bool is_available = definition.block == block_ ? definition.position < position_
                                                         : cfg_.order.reaches(definition.block) &&
                                                               dominance_.dominates(definition.block, block_);
    if (!is_available) reject("the definition of " + value_label(value) + " does not dominate its use");
    if (is_result_of_try(value) && definition.block != block_ && !follows_return(definition.block))
      reject(value_label(value) + " is used where its call may have thrown");
    return type;
  }

  [[nodiscard]] bool is_result_of_try(Value value) const {
    const Block& home = body_.blocks[definitions_[body_.producer(value)].block];
    return home.exit == Exit::Try && body_.producer(value) == last_of(home);
  }

  // Whether every path to this block takes the first edge of `from`.
  [[nodiscard]] bool follows_return(BlockId from) const {
    const BlockId to = body_.blocks[from].edges[0].to;
    return ways_in_[to] == 1 && dominance_.dominates(to, block_);
  }

  // In variable form, accesses to variables may follow the instruction that ends a block.
  [[nodiscard]] Value last_of(const Block& block) const {
    const auto is_real = [&](Value inst) { return info(body_[inst].op).family != Family::Local; };
    const auto last = std::find_if(block.code.rbegin(), block.code.rend(), is_real);
    return last == block.code.rend() ? Value::None : *last;
  }

  void use_as(Value value, Type expected, std::string_view user) const {
    const Type found = use(value);
    if (module_.types.is_subtype(found, expected)) return;
    reject("type mismatch: " + std::string(user) + " needs " + module_.types.name_of(expected) + ", not " +
           module_.types.name_of(found));
  }

  void check_count(std::size_t found, std::size_t expected, std::string_view user, const char* things) const {
    if (found == expected) return;
    reject(std::string(user) + " has " + std::to_string(found) + " " + things + " instead of " +
           std::to_string(expected));
  }

  [[nodiscard]] std::vector<Type> types_of(std::span<const Value> values) const {
    std::vector<Type> types;
    types.reserve(values.size());
    for (const Value value : values) types.push_back(body_[value].type);
    return types;
  }

  [[nodiscard]] Typing checked_typing(const Inst& inst) const {
    const bool is_access = inst.op == Op::LocalGet || inst.op == Op::LocalSet;
    if (is_access && (form_ == Form::Variables || body_.has_own_local(inst.local()))) {
      if (inst.local() >= body_.variables.size()) reject("unknown variable " + std::to_string(inst.local()));
      const std::span<const Type> type(&body_.variables[inst.local()].type, 1);
      return inst.op == Op::LocalGet ? Typing({}, type) : Typing(type, {});
    }
    if (info(inst.op).is_structural || is_constant(inst.op) || inst.op == Op::SelectTyped ||
        inst.op == Op::RefTestNull || inst.op == Op::RefCastNull) {
      reject(std::string(info(inst.op).name) + " cannot be listed in a block");
    }
    if (auto cause = check_immediates(module_, inst)) reject(std::move(*cause));
    return typing_of(module_, inst);
  }

  void check_instruction(Value value) const {
    const Inst& inst = body_[value];
    const std::string_view name = info(inst.op).name;
    const Typing typing = checked_typing(inst);
    const auto operands = body_.operands(value);
    check_count(operands.size(), typing.operand_count(), name, "operands");
    check_count(body_.result_count(value), typing.results().size(), name, "results");

    const Type first = operands.empty() ? kOpenType : use(operands.front());
    if (!may_fill_open_type(inst.op, first))
      reject("type mismatch: " + std::string(name) + " needs a reference");
    const Type open = inst.op == Op::Select ? inst.type : first;
    const auto filled = [&](Type type) { return type == kOpenType ? open : type; };
    for (std::size_t i = 0; i < operands.size(); ++i) use_as(operands[i], filled(typing.operand(i)), name);
    for (std::uint32_t i = 0; i < typing.results().size(); ++i) {
      const Type given =
          narrows_result(inst.op) ? narrowed_result(inst.op, first) : filled(typing.results()[i]);
      if (module_.types.is_subtype(given, body_[Body::result(value, i)].type)) continue;
      reject("type mismatch: " + std::string(name) + " gives " + module_.types.name_of(given));
    }
    if (is_tail_call(inst.op) && (block().exit != Exit::TailCall || position_ != block().code.size())) {
      reject("a tail call must end its block");
    }
    if (!info(inst.op).effects.may_throw) return;
    const bool must_be_last = info(inst.op).family == Family::Throw || !block().tags.empty();
    if (must_be_last && value != last_of(block())) reject(std::string(name) + " must end its block");
    if (info(inst.op).family == Family::Throw && block().exit != Exit::Throw)
      reject("nothing can follow a throw");
  }

  void check_shape(std::string_view exit, std::size_t operands, std::size_t edges) const {
    check_count(block().operands.size(), operands, exit, "operands");
    check_count(block().edges.size(), edges, exit, "edges");
  }

  void check_switch() const {
    if (block().edges.empty()) reject("the switch has no default");
    check_shape("the switch", 1, block().edges.size());
    const Type type = use(block().operands.front());
    if (type != Type::I64) use_as(block().operands.front(), Type::I32, "the switch");
    const Case* previous = nullptr;
    for (const Case& item : block().cases) {
      if (item.edge >= block().edges.size()) reject("a case has an unknown edge");
      if (type == Type::I32 && item.value > UINT32_MAX) reject("a case does not fit an i32");
      if (previous != nullptr && previous->value >= item.value) reject("the cases are not in rising order");
      previous = &item;
    }
  }

  void check_tail_call() const {
    check_shape("the tail call", 0, 0);
    if (block().code.empty() || !is_tail_call(body_[block().code.back()].op))
      reject("the tail call is missing");
    const std::vector<Type>& results = callee_signature(module_, body_[block().code.back()]).results;
    if (module_.types.are_subtypes(results, signature_.results)) return;
    reject("type mismatch: the tail call returns " + module_.types.describe(results) + " instead of " +
           module_.types.describe(signature_.results));
  }

  void check_handlers(Family family, std::uint32_t other_edges) const {
    check_shape(family == Family::Call ? "the call" : "the throw", 0, other_edges + block().tags.size());
    const Value last = last_of(block());
    if (last == Value::None || info(body_[last].op).family != family)
      reject("the block does not end in what may throw");
    if (family == Family::Call && block().tags.empty()) reject("the call has no handlers");
    for (const std::uint32_t& tag : block().tags) {
      if (tag == kAnyTag && &tag != &block().tags.back()) reject("a handler follows one that catches all");
      if (tag != kAnyTag && tag >= module_.tags.size()) reject("unknown tag " + std::to_string(tag));
    }
  }

  void check_handler_argument(Value arg, std::uint32_t tag, Type expected) const {
    check_exists(arg);
    if (!body_.is_caught(arg)) {
      if (body_.producer(arg) == last_of(block())) reject("a handler is given a result of its own call");
      return use_as(arg, expected, "a handler");
    }
    const std::span<const Type> values = module_.tag_values(tag);
    const std::uint32_t position = body_[arg].payload_position();
    const bool is_whole = position == Operation::kWholeException;
    if ((!is_whole && position >= values.size()) ||
        (is_whole ? Type::ExnRef : values[position]) != body_[arg].type ||
        !module_.types.is_subtype(body_[arg].type, expected))
      reject("type mismatch: a handler does not catch the " + module_.types.name_of(expected) +
             " that it hands on");
  }

  void check_edge(std::uint32_t index) const {
    const Edge& edge = block().edges[index];
    const ValueList& params = body_.blocks[edge.to].params;
    check_count(edge.args.size(), params.size(), "an edge", "arguments");
    for (std::size_t i = 0; i < params.size(); ++i) {
      if (block().is_handler(index)) {
        check_handler_argument(edge.args[i], block().tag_of(index), body_[params[i]].type);
      } else {
        use_as(edge.args[i], body_[params[i]].type, "an edge");
      }
    }
  }

  void check_exit() const {
    switch (block().exit) {
      case Exit::Goto: check_shape("the goto", 0, 1); break;
      case Exit::If:
        check_shape("the if", 1, 2);
        use_as(block().operands.front(), Type::I32, "the if");
        break;
      case Exit::Switch: check_switch(); break;
      case Exit::Return:
        check_shape("the return", signature_.results.size(), 0);
        for (std::size_t i = 0; i < signature_.results.size(); ++i) {
          use_as(block().operands[i], signature_.results[i], "the return");
        }
        break;
      case Exit::TailCall: check_tail_call(); break;
      case Exit::Try: check_handlers(Family::Call, 1); break;
      case Exit::Throw: check_handlers(Family::Throw, 0); break;
      case Exit::Unreachable: check_shape("the trap", 0, 0); break;
    }
    if (block().exit != Exit::Switch) check_count(block().cases.size(), 0, "the block", "cases");
    if (block().exit != Exit::Try && block().exit != Exit::Throw)
      check_count(block().tags.size(), 0, "the block", "handlers");
    for (std::uint32_t index = 0; index < block().edges.size(); ++index) check_edge(index);
  }

  const Module& module_;
  const Signature& signature_;
  const Body& body_;
  Form form_;
  ValueMap<Definition> definitions_;
  Cfg cfg_;
  graph::DominatorPreorder dominance_;
  std::vector<std::uint32_t> ways_in_;  // for each block, the edges into it that close no loop
  BlockId block_ = 0;
  std::uint32_t position_ = 0;
};

}  // namespace

void verify_function(const Module& module, std::uint32_t function, Form form) {
  in_function(module.function_label(function), [&] { BodyVerifier(module, function, form).run(); });
}

void verify_module(const Module& module, Form form) {
  verify_declarations(module);
  for (std::uint32_t function = 0; function < module.functions.size(); ++function) {
    if (!module.functions[function].import) verify_function(module, function, form);
  }
}

}  // namespace reloop::ir
