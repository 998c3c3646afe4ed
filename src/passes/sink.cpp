// Moves a pure value that has one use, in another block, to just before that use. There it stays on the
// stack, and is not computed on the paths that do not need it. The values that exist only for it go along.
//
// A value stays if an operand that cannot move would have to leave the stack in its place. It never changes
// loop.
#include "passes/edit.h"
#include "passes/effects.h"
#include "passes/passes.h"

namespace reloop::passes {
namespace {

class Sinker {
 public:
  explicit Sinker(const FunctionContext& context)
      : context_(context), body_(context.body), facts_(body_.value_count()) {}

  bool run() {
    if (!find_values_to_move()) return false;
    for (ir::Block& block : body_.blocks) {
      code_.clear();
      for (const Value inst : block.code) {
        if (facts_[inst].moves) continue;
        for (const Value operand : body_.operands(inst)) place(operand);
        code_.push_back(inst);
      }
      for (const Value operand : block.operands) place(operand);
      block.code = code_;
    }
    return true;
  }

 private:
  struct Fact {
    std::uint32_t uses = 0;
    BlockId block = kNone;
    BlockId used_in = kNone;
    Value user = Value::None;
    bool can_move = false;
    bool moves = false;
  };

  void find_uses() {
    for (BlockId id = 0; id < body_.blocks.size(); ++id) {
      const ir::Block& block = body_.blocks[id];
      const auto note = [&](Value value, Value user, std::uint32_t count = 1) {
        facts_[value].uses += count;
        facts_[value].used_in = id;
        facts_[value].user = user;
      };
      for (const Value inst : block.code) {
        facts_[inst].block = id;
        for (const Value operand : body_.operands(inst)) note(operand, inst);
      }
      for (const Value operand : block.operands) note(operand, Value::None);
      // An argument needs a local wherever it is made, like a value with two uses.
      for (const ir::Edge& edge : block.edges) {
        for (const Value arg : edge.args) note(arg, Value::None, 2);
      }
    }
  }

  bool find_values_to_move() {
    find_uses();
    bool any = false;
    const std::span<const BlockId> order = context_.analyses.cfg().order.nodes();
    for (const BlockId id : order) {
      for (const Value inst : body_.blocks[id].code) {
        const std::span<const Value> operands = body_.operands(inst);
        const auto in_local = [&](Value operand) {
          return !body_.is_constant(operand) && !facts_[operand].can_move;
        };
        const auto is_stuck = [&](Value operand) {
          return in_local(operand) && facts_[operand].uses == 1 && facts_[operand].block == id;
        };
        facts_[inst].can_move = facts_[inst].uses == 1 &&
                                effects_of(context_.module, body_, inst) == ir::kPure &&
                                std::none_of(operands.begin(), operands.end(), is_stuck);
      }
    }
    // Users first, so that a value knows where its user has gone.
    for (auto id = order.rbegin(); id != order.rend(); ++id) {
      for (auto inst = body_.blocks[*id].code.rbegin(); inst != body_.blocks[*id].code.rend(); ++inst) {
        Fact& fact = facts_[*inst];
        if (!fact.can_move) continue;
        if (fact.user != Value::None && facts_[fact.user].moves) fact.used_in = facts_[fact.user].used_in;
        any |= fact.moves = fact.used_in != *id && stays_in_loop(*id, fact.used_in);
      }
    }
    return any;
  }

  [[nodiscard]] bool stays_in_loop(BlockId from, BlockId to) const {
    return context_.analyses.loops().loop_of(from) == context_.analyses.loops().loop_of(to);
  }

  // Appends a value that moves, after those of its operands that do.
  void place(Value root) {
    const std::size_t start = code_.size();
    if (facts_[root].moves) pending_.push_back(root);
    while (!pending_.empty()) {
      const Value value = code_.emplace_back(pending_.back());
      pending_.pop_back();
      for (const Value operand : body_.operands(value)) {
        if (facts_[operand].moves) pending_.push_back(operand);
      }
    }
    std::reverse(code_.begin() + start, code_.end());
  }

  const FunctionContext& context_;
  ir::Body& body_;
  ValueMap<Fact> facts_;
  std::vector<Value> code_;
  std::vector<Value> pending_;
};

}  // namespace

Changed sink_values(const FunctionContext& context) {
  return context.body.blocks.size() > 1 && Sinker(context).run() ? Changed::Values : Changed::Nothing;
}

}  // namespace reloop::passes
