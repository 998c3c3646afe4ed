// Moves a pure value that has one use, in another block, to just before that use. There it stays on the
// stack, and is not computed on the paths that do not need it. The values that exist only for it go along.
//
// A value stays if an operand that cannot move would have to leave the stack in its place. It never changes
// loop.
//
// It also moves a step such as `i + 1`, which is for the next block, behind the other readers of `i`. The two
// can then share a local.
#include "passes/helpers/effects.h"
#include "passes/helpers/queries.h"
#include "passes/passes.h"

namespace reloop::passes {
namespace {

class Sinker {
 public:
  explicit Sinker(const FunctionContext& context)
      : context_(context),
        body_(context.body),
        frame_(context.frame),
        facts_(body_.value_count()),
        is_touched_(body_.blocks.size()) {}

  void run() {
    if (!find_values_to_move()) return;
    for (BlockId id = 0; id < body_.blocks.size(); ++id) {
      if (!is_touched_[id]) continue;
      const ir::Block& block = body_.blocks[id];
      code_.clear();
      for (const Value inst : block.code) {
        if (facts_[inst].moves) continue;
        for (const Value operand : body_.operands(inst)) place(operand);
        code_.push_back(inst);
      }
      for (const Value operand : block.operands) place(operand);
      context_.edit.set_code(id, code_);
    }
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

  RELOOP_FLATTEN void find_uses() {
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

  [[nodiscard]] bool is_pure(Value inst) const { return effects_of(context_.module, body_, inst).is_pure(); }

  bool find_values_to_move() {
    find_uses();
    Worklist<bool> may_lose(body_.blocks.size());
    for (std::uint32_t index = 0; index < facts_.size(); ++index) {
      const Fact& fact = facts_[Value{index}];
      if (fact.used_in != fact.block && fact.block != kNone && fact.uses == 1 && is_pure(Value{index}))
        may_lose[fact.block] = true;
    }
    // Users first, so that a value knows where its user has gone.
    const std::span<const BlockId> order = context_.analyses.cfg().order.nodes();
    for (auto id = order.rbegin(); id != order.rend(); ++id) {
      if (may_lose[*id]) choose_in(*id);
    }
    return std::find(is_touched_.begin(), is_touched_.end(), true) != is_touched_.end();
  }

  void choose_in(BlockId id) {
    const ir::InstList& code = body_.blocks[id].code;
    const auto is_stuck = [&](Value operand) {
      return facts_[operand].block == id && facts_[operand].uses == 1 && !facts_[operand].can_move;
    };
    for (const Value inst : code) {
      const std::span<const Value> operands = body_.operands(inst);
      facts_[inst].can_move =
          facts_[inst].uses == 1 && is_pure(inst) && std::none_of(operands.begin(), operands.end(), is_stuck);
    }
    for (auto inst = code.rbegin(); inst != code.rend(); ++inst) {
      Fact& fact = facts_[*inst];
      if (!fact.can_move) continue;
      if (fact.user != Value::None && facts_[fact.user].moves) fact.used_in = facts_[fact.user].used_in;
      fact.moves =
          fact.used_in != id && stays_in_loop(id, fact.used_in) && frame_.try_spend(frame_growth(*inst));
      if (fact.moves) is_touched_[id] = is_touched_[fact.used_in] = true;
    }
  }

  // Once an instruction has moved, its operands are kept in the place of its result.
  [[nodiscard]] std::uint32_t frame_growth(Value inst) const {
    std::uint32_t kept = 0;
    for (const Value operand : body_.operands(inst)) {
      if (!body_.is_constant(operand)) kept += slot_bytes(body_[operand].type);
    }
    return kept - std::min(kept, slot_bytes(body_[inst].type));
  }

  [[nodiscard]] bool stays_in_loop(BlockId from, BlockId to) const {
    return context_.analyses.loops().loop_of(from) == context_.analyses.loops().loop_of(to);
  }

  // Appends a value that moves, after those of its operands that do.
  void place(Value root) {
    const std::size_t start = code_.size();
    if (facts_[root].moves) pending_.push_back(root);
    while (!pending_.empty()) {
      const Value value = code_.push_back(pending_.pop_back());
      for (const Value operand : body_.operands(value)) {
        if (facts_[operand].moves) pending_.push_back(operand);
      }
    }
    std::reverse(code_.begin() + start, code_.end());
  }

  const FunctionContext& context_;
  const ir::Body& body_;
  // A copy, as the sum over all moves is far above what they really add, and would leave other passes
  // nothing.
  FrameBudget frame_;
  ValueMap<Fact> facts_;
  Worklist<bool> is_touched_;  // the blocks that lose or gain values
  ir::InstList code_;
  Worklist<Value> pending_;
};

bool is_step(const ir::Body& body, Value inst) {
  const ir::OpInfo& op = ir::info(body[inst].op);
  return op.family == ir::Family::Arithmetic && op.arity == 2 && op.effects.is_pure() &&
         body[body.operands(inst)[0]].op == Op::Param && body.is_constant(body.operands(inst)[1]);
}

// A step goes to the end of its block if it is an argument, and no instruction there reads it.
void delay_steps(const ir::Body& body, Editor& edit) {
  ValueMap<bool> is_late(body.value_count());
  for (const ir::Block& block : body.blocks) {
    for (const ir::Edge& edge : block.edges) {
      for (const Value arg : edge.args) is_late[arg] = is_step(body, arg);
    }
  }
  ValueMap<BlockId> read_in(body.value_count(), kNone);
  for (BlockId id = 0; id < body.blocks.size(); ++id) {
    const ir::Block& block = body.blocks[id];
    const auto stays = [&](Value inst) { return !is_late[inst] || read_in[inst] == id; };
    const bool must_end_as_it_does = block.edges.empty() || !block.tags.empty();
    if (must_end_as_it_does || std::all_of(block.code.begin(), block.code.end(), stays)) continue;
    for (const Value inst : block.code) {
      for (const Value operand : body.operands(inst)) read_in[operand] = id;
    }
    for (const Value operand : block.operands) read_in[operand] = id;
    if (std::is_partitioned(block.code.begin(), block.code.end(), stays)) continue;
    ir::InstList code = block.code;
    std::stable_partition(code.begin(), code.end(), stays);
    edit.set_code(id, std::move(code));
  }
}

}  // namespace

void sink_values(const FunctionContext& context) {
  if (context.body.blocks.size() == 1) return;
  Sinker(context).run();
  delay_steps(context.body, context.edit);
}

}  // namespace reloop::passes
