// Removes overwritten stores, and every value that no effect, branch or result depends on. Marking from those
// roots makes cycles of dead values go too. Branches always count as live, so an endless loop stays.
//
// One walk backwards meets each value after all its uses, except those that come round a loop.
#include "passes/helpers/effects.h"
#include "passes/helpers/queries.h"
#include "passes/passes.h"

namespace reloop::passes {
namespace {

// Follows a walk backwards through the blocks in postorder.
class ComingWrites {
 public:
  ComingWrites(const FunctionContext& context, const graph::Order& order)
      : context_(context), order_(order), ends_(order.size() + 1) {}

  // Nothing is known across a retreating edge: the loop may never end.
  void start_at_end_of(BlockId id) {
    coming_.clear();
    const ir::EdgeList& edges = context_.body.blocks[id].edges;
    for (const ir::Edge& edge : edges) {
      if (order_.retreats(id, edge.to)) return coming_.clear();
      const std::uint32_t position = order_.position(edge.to);
      const Write* const first = at_starts_.begin() + ends_[position + 1];
      const Write* const last = at_starts_.begin() + ends_[position];
      if (&edge == edges.begin()) {
        coming_.assign(first, last);
      } else {
        coming_.erase_if([&](const Write& write) { return std::find(first, last, write) == last; });
      }
      if (coming_.empty()) return;
    }
  }

  // Moves from after an instruction to before it, and returns whether that is a dead store.
  bool step_over(Value inst, ir::Effects effects) {
    const bool writes = !effects.writes.empty();
    if (effects.is_pure() || (coming_.empty() && !writes)) return false;
    const bool may_trap = effects.may_trap();
    const std::optional<Access> access = may_trap && !writes ? std::nullopt : access_of(context_.body, inst);
    if (!access) {
      coming_.clear();
    } else if (!writes) {
      coming_.erase_if(
          [&](const Write& later) { return may_overlap(context_.module, *access, later.access); });
    }
    return access && writes && !add({*access, may_trap});
  }

  void stop_at_start_of(BlockId id) {
    at_starts_.append(coming_.begin(), coming_.end());
    ends_[order_.position(id)] = size_of(at_starts_);
  }

 private:
  // Only the nearest few are tracked, which keeps the walk linear.
  static constexpr std::uint32_t kMostTracked = 8;

  // Every path from here comes to it before anything can read its place or trap.
  struct Write {
    Access access;
    bool may_trap;

    bool operator==(const Write&) const = default;
  };

  // Returns whether it is new. If a store that is not would trap, so will the one that overwrites it.
  bool add(const Write& write) {
    if (std::find(coming_.begin(), coming_.end(), write) != coming_.end()) return false;
    // Dropping an earlier store that traps would let this write happen.
    coming_.erase_if([&](const Write& later) { return write.may_trap || later.may_trap; });
    if (coming_.size() == kMostTracked) coming_.erase(coming_.begin(), coming_.begin() + 1);
    coming_.push_back(write);
    return true;
  }

  const FunctionContext& context_;
  const graph::Order& order_;
  List<Write, kMostTracked> coming_;
  List<Write, 16> at_starts_;  // block after block, in postorder
  Worklist<std::uint32_t> ends_;
};

class DeadCodeRemover {
 public:
  explicit DeadCodeRemover(const FunctionContext& context)
      : context_(context),
        body_(context.body),
        cfg_(context.analyses.cfg()),
        is_needed_(body_.value_count()) {}

  void run() {
    ComingWrites writes(context_, cfg_.order);
    const std::span<const BlockId> order = cfg_.order.nodes();
    for (auto id = order.rbegin(); id != order.rend(); ++id) {
      writes.start_at_end_of(*id);
      visit_code(*id, writes);
      writes.stop_at_start_of(*id);
      if (*id != 0) visit_params(*id);
    }
    follow_late_uses();

    const auto is_dead = [&](Value value) { return !is_needed_[value]; };
    if (!slots_.empty()) context_.edit.remove_params_if(is_dead);
    for (const BlockId id : doubtful_) context_.edit.remove_code_if(id, is_dead);
  }

 private:
  struct Slot {
    BlockId block;
    std::uint32_t index;
  };

  // Only a call has further results, and it always runs.
  void visit_code(BlockId id, ComingWrites& writes) {
    const ir::Block& block = body_.blocks[id];
    for (const Value value : block.operands) is_needed_[value] = true;
    bool is_doubtful = false;
    for (auto inst = block.code.rbegin(); inst != block.code.rend(); ++inst) {
      const ir::Effects effects = effects_of(context_.module, body_, *inst);
      is_needed_[*inst] |= !writes.step_over(*inst, effects) && effects.must_run();
      if (is_needed_[*inst]) {
        for (const Value operand : body_.operands(*inst)) is_needed_[operand] = true;
      } else {
        is_doubtful = true;
      }
    }
    if (is_doubtful) doubtful_.push_back(id);
  }

  void visit_params(BlockId id) {
    const ir::ValueList& params = body_.blocks[id].params;
    for (std::uint32_t i = 0; i < params.size(); ++i) {
      if (!is_needed_[params[i]]) {
        slots_.resize(body_.value_count());
        slots_[params[i]] = {id, i};
        continue;
      }
      for (const ir::EdgeRef edge : cfg_.incoming[id]) {
        const Value arg = body_[edge].args[i];
        if (cfg_.order.retreats(edge.from, id)) {
          late_.push_back(arg);
        } else {
          is_needed_[arg] = true;
        }
      }
    }
  }

  void follow_late_uses() {
    while (!late_.empty()) {
      const Value value = late_.pop_back();
      if (std::exchange(is_needed_[value], true)) continue;
      for (const Value operand : body_.operands(value)) late_.push_back(operand);
      if (body_[value].op != Op::Param || slots_.empty()) continue;
      const Slot slot = slots_[value];
      for (const ir::EdgeRef edge : cfg_.incoming[slot.block]) late_.push_back(body_[edge].args[slot.index]);
    }
  }

  const FunctionContext& context_;
  const ir::Body& body_;
  const ir::Cfg& cfg_;
  ValueMap<bool> is_needed_;
  Worklist<BlockId> doubtful_;  // they have an instruction that the walk found no use for
  ValueMap<Slot> slots_;        // of such parameters, if there are any; the entry's read as block 0
  Worklist<Value> late_;        // needed by a use that the walk came to after the value
};

}  // namespace

RELOOP_FLATTEN void remove_dead_code(const FunctionContext& context) { DeadCodeRemover(context).run(); }

}  // namespace reloop::passes
