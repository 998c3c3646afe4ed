// Sparse conditional constant propagation (Wegman and Zadeck, 1991), followed by algebra.h's identities.
//
// A value is unseen, a constant, or varying, and only moves that way. A block is evaluated once an edge to it
// can be taken, so its operands are never unseen. In place of def-use chains, a reader signs up with each
// operand that is constant so far, and is evaluated again if that turns out to vary. O(size of the body).
#include "passes/helpers/algebra.h"
#include "passes/helpers/arithmetic.h"
#include "passes/helpers/cost.h"
#include "passes/helpers/queries.h"
#include "passes/passes.h"

namespace reloop::passes {
namespace {

class ConstantPropagation {
 public:
  explicit ConstantPropagation(const FunctionContext& context)
      : context_(context), body_(context.body), facts_(body_.value_count()), reached_(body_.blocks.size()) {
    body_.for_each_constant([&](Value value) {
      if (!body_.is_caught(value)) facts_[value].constant = value;
    });
  }

  void run() {
    reach(0);
    while (!blocks_.empty() || !fallen_.empty()) {
      if (fallen_.empty()) {
        visit_block(blocks_.pop_back());
        continue;
      }
      for (std::uint32_t at = facts_[fallen_.pop_back()].readers; at != kNone; at = readers_[at].next) {
        const Reader reader = readers_[at];
        if (reader.value == Value::None) {
          visit_exit(reader.block);
        } else if (body_[reader.value].op == Op::Param ||
                   constant_of(reader.value) != evaluate_inst(reader.value)) {
          vary(reader.value);
        }
      }
    }

    for (const Value value : candidates_) {
      const Value constant = facts_[value].constant;
      if (constant != Value::None && is_worth_replacing(value, constant))
        context_.edit.replace(value, constant);
    }
    context_.edit.finish();
  }

 private:
  struct Fact {
    Value constant = Value::None;  // None: varying, or unseen
    std::uint32_t readers = kNone;
  };

  // An instruction, a parameter, or (without a value) the terminator of a block.
  struct Reader {
    Value value;
    BlockId block;
    std::uint32_t next;
  };

  [[nodiscard]] Value constant_of(Value value) const { return facts_[value].constant; }

  void sign_up(Value operand, Value reader, BlockId block = kNone) {
    if (constant_of(operand) == operand || constant_of(operand) == Value::None) return;
    readers_.push_back({reader, block, std::exchange(facts_[operand].readers, size_of(readers_))});
  }

  void assume(Value value, Value constant) {
    facts_[value].constant = constant;
    candidates_.push_back(value);
  }

  void vary(Value value) {
    if (std::exchange(facts_[value].constant, Value::None) != Value::None) fallen_.push_back(value);
  }

  void reach(BlockId block) {
    reached_[block] = true;
    blocks_.push_back(block);
  }

  Value evaluate_inst(Value inst) {
    const Op op = body_[inst].op;
    const std::span<const Value> operands = body_.operands(inst);
    if (op == Op::GlobalGet) {
      const ir::Global& global = context_.module.globals[body_[inst].global()];
      const bool is_fixed =
          !global.is_mutable && global.init.size() == 1 && ir::is_constant(global.init[0].op);
      return is_fixed ? context_.edit.constant(global.init[0]) : Value::None;
    }
    if (op == Op::Select) {
      const Value first = constant_of(operands[0]);
      const Value second = constant_of(operands[1]);
      const Value condition = constant_of(operands[2]);
      if (condition != Value::None) return body_[condition].bits() != 0 ? first : second;
      return first == second ? first : Value::None;
    }
    if (operands.empty() || operands.size() > 2) return Value::None;
    const std::array constants{constant_of(operands.front()), constant_of(operands.back())};
    if (constants[0] == Value::None || constants[1] == Value::None) return Value::None;
    return fold_constants(context_.edit, inst, constants);
  }

  RELOOP_FLATTEN void visit_block(BlockId id) {
    for (const Value inst : body_.blocks[id].code) {
      const Value constant = evaluate_inst(inst);
      if (constant == Value::None) continue;
      assume(inst, constant);
      for (const Value operand : body_.operands(inst)) sign_up(operand, inst);
    }
    visit_exit(id);
  }

  void visit_exit(BlockId id) {
    const ir::Block& block = body_.blocks[id];
    const Value constant = block.is_conditional() ? constant_of(block.operands[0]) : Value::None;
    if (constant == Value::None) {
      for (const ir::Edge& edge : block.edges) take(edge);
    } else {
      sign_up(block.operands[0], Value::None, id);
      take(block.edges[block.edge_taken(body_[constant].bits())]);
    }
  }

  void take(const ir::Edge& edge) {
    const bool is_first = !reached_[edge.to];
    if (is_first) reach(edge.to);
    for (std::size_t i = 0; i < edge.args.size(); ++i) {
      const Value param = body_.blocks[edge.to].params[i];
      const Value constant = constant_of(edge.args[i]);
      if (constant != Value::None && (is_first || constant == facts_[param].constant)) {
        if (is_first) assume(param, constant);
        sign_up(edge.args[i], param);
      } else {
        vary(param);
      }
    }
  }

  // A global.get is shorter than most constants.
  [[nodiscard]] bool is_worth_replacing(Value value, Value constant) const {
    return !only_shrinks(context_.goal) || body_[value].op != Op::GlobalGet ||
           operation_bytes(body_[constant]) <= operation_bytes(body_[value]);
  }

  const FunctionContext& context_;
  const ir::Body& body_;
  ValueMap<Fact> facts_;
  Worklist<bool> reached_;
  Worklist<Reader> readers_;
  Worklist<Value> candidates_;  // every value that was constant at some time
  Worklist<BlockId> blocks_;    // reached, and not yet evaluated
  Worklist<Value> fallen_;      // found to vary, and their readers not yet told
};

}  // namespace

void propagate_constants(const FunctionContext& context) {
  ConstantPropagation(context).run();
  remove_unreachable(context);
  apply_identities(context);
  remove_unreachable(context);
}

}  // namespace reloop::passes
