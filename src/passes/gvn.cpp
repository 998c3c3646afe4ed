// Global value numbering along the dominator tree (Briggs, Cooper and Simpson, 1997). Two instructions get
// one number if they have the same operation, their operands have the same numbers, and they read the same
// version of the state. A branch on a number that a dominating branch has tested is folded.
//
// Numbering comes first. Then each repeat is replaced if the goal allows, whole expressions before their
// parts.
#include <queue>

#include "passes/helpers/cost.h"
#include "passes/helpers/hash.h"
#include "passes/helpers/queries.h"
#include "passes/helpers/versions.h"
#include "passes/passes.h"

namespace reloop::passes {
namespace {

// The read that gives back exactly what was written; Nop if there is none. A packed field has other reads.
Op matching_read(Op write) {
  switch (write) {
    case Op::I32Store: return Op::I32Load;
    case Op::I64Store: return Op::I64Load;
    case Op::F32Store: return Op::F32Load;
    case Op::F64Store: return Op::F64Load;
    case Op::V128Store: return Op::V128Load;
    case Op::GlobalSet: return Op::GlobalGet;
    case Op::StructSet: return Op::StructGet;
    case Op::ArraySet: return Op::ArrayGet;
    default: return Op::Nop;
  }
}

class ValueNumbering {
 public:
  explicit ValueNumbering(const FunctionContext& context)
      : context_(context),
        body_(context.body),
        preorder_(context.analyses.preorder()),
        versions_(context),
        facts_(body_.value_count()),
        uses_(body_.value_count()) {
    table_.reset(count_instructions(body_));
  }

  void run() {
    for (const BlockId id : preorder_.nodes()) {
      learn_condition(id);
      for (const Value inst : body_.blocks[id].code) visit(inst, id);
      ir::for_each_exit_use(body_.blocks[id], [&](Value value) { note_use(value, visited_); });
      decide_branch(id);
    }
    if (!repeats_.empty()) replace_repeats();
    Editor& edit = context_.edit;
    edit.finish();
    for (const auto& [block, holds] : decided_)
      edit.set_exit_operand(block, 0, edit.constant(Type::I32, holds ? 1 : 0));
    if (!decided_.empty()) remove_unreachable(context_);
  }

 private:
  struct Fact {
    Value leader = Value::None;  // an equal value that dominates it
    BlockId block = kNone;
    std::uint32_t position = 0;    // among the instructions, in the order of the walk
    std::uint32_t kept_until = 0;  // the position of its last use, or else its own
    Version version = 0;
    BlockId tested_for = kNone;  // in the blocks that this one dominates, it is known to be zero or not
    bool is_true = false;
  };

  [[nodiscard]] Value number(Value value) const {
    return facts_[value].leader == Value::None ? value : facts_[value].leader;
  }

  [[nodiscard]] std::array<Value, 3> numbered_operands(Value inst) const {
    const std::span<const Value> operands = body_.operands(inst);
    RELOOP_ASSERT(operands.size() <= 3);
    if (operands.empty()) return {Value::None, Value::None, Value::None};
    const Value first = number(operands.front());
    const Value last = number(operands.back());
    const bool commutes = ir::info(body_[inst].op).commutes;
    return {commutes ? std::min(first, last) : first, operands.size() > 2 ? number(operands[1]) : Value::None,
            commutes ? std::max(first, last) : last};
  }

  [[nodiscard]] std::optional<Access> numbered_access(Value inst) const {
    std::optional<Access> access = access_of(body_, inst);
    if (access && access->base != Value::None) access->base = number(access->base);
    if (access && access->element != Value::None) access->element = number(access->element);
    return access;
  }

  // What a read gives if its object is as it was made, and was made when the heap had this version.
  [[nodiscard]] Value first_content(Value read, const Access& access, Version version) const {
    const Op maker = body_[access.base].op;
    const bool lists_contents = (body_[read].op == Op::StructGet && maker == Op::StructNew) ||
                                (body_[read].op == Op::ArrayGet && maker == Op::ArrayNewFixed);
    if (!lists_contents || versions_.read_by(access.base) != version || access.element != Value::None)
      return Value::None;
    const std::span<const Value> contents = body_.operands(access.base);
    return access.offset < contents.size() ? number(contents[access.offset]) : Value::None;
  }

  // Steps back over a few writes to other places. Returns the value read, if it meets the write or the
  // allocation that put it there.
  Value find_source(Value read, Version& version) const {
    constexpr int kMostSteps = 16;
    const std::optional<Access> access = numbered_access(read);
    for (int step = 0; access && step < kMostSteps; ++step) {
      const Value first = access->state == State::Heap ? first_content(read, *access, version) : Value::None;
      const Value write = versions_.write(version);
      if (first != Value::None || write == Value::None) return first;
      const std::optional<Access> written = numbered_access(write);
      if (written == access && matching_read(body_[write].op) == body_[read].op)
        return number(body_.operands(write).back());
      if (!written || may_overlap(context_.module, *access, *written)) break;
      version = versions_.previous(version);
    }
    return Value::None;
  }

  void note_use(Value value, std::uint32_t position) {
    ++uses_[value];
    facts_[value].kept_until = position;
  }

  RELOOP_FLATTEN void visit(Value inst, BlockId block) {
    Fact& fact = facts_[inst];
    fact.block = block;
    fact.position = visited_++;
    fact.kept_until = fact.position;
    for (const Value operand : body_.operands(inst)) note_use(operand, fact.position);
    const ir::Effects effects = effects_of(context_.module, body_, inst);
    // That leaves no instruction with more than three operands.
    if (!effects.writes.empty() || effects.allocates || body_[inst].type == Type::Void) return;
    if (!effects.reads.empty()) {
      if (reads_shared_memory(context_.module, body_[inst])) return;
      fact.version = versions_.read_by(inst);
      fact.leader = find_source(inst, fact.version);
    }
    if (fact.leader == Value::None) fact.leader = find_or_add(inst);
    if (fact.leader != Value::None) repeats_.push_back(inst);
  }

  // In preorder, an entry that no longer dominates never will again, so the table needs no scopes.
  Value find_or_add(Value inst) {
    const std::array<Value, 3> operands = numbered_operands(inst);
    const ir::Operation& operation = body_[inst];
    Hash hash;
    hash.add(operation);
    hash.add(std::uint64_t{index_of(operands[0])} << 32 | index_of(operands[1]));
    hash.add(std::uint64_t{index_of(operands[2])} << 32 | facts_[inst].version);
    std::uint32_t& entry = table_.find(hash, [&](std::uint32_t id) {
      const Value other{id};
      return operation == body_[other] && body_[inst].type == body_[other].type &&
             facts_[other].version == facts_[inst].version && numbered_operands(other) == operands;
    });
    if (entry != kNone && preorder_.dominates(facts_[Value{entry}].block, facts_[inst].block))
      return Value{entry};
    entry = index_of(inst);
    return Value::None;
  }

  // The number that a block's If tests, and whether `then` is taken when that is not zero.
  [[nodiscard]] std::pair<Value, bool> condition_of(BlockId block) const {
    const Value condition = number(body_.blocks[block].operands[0]);
    if (body_[condition].op == Op::I32Eqz) return {number(body_.operands(condition)[0]), false};
    return {condition, true};
  }

  [[nodiscard]] bool is_known(const Fact& fact, BlockId block) const {
    return fact.tested_for != kNone && preorder_.dominates(fact.tested_for, block);
  }

  void learn_condition(BlockId block) {
    const std::span<const ir::EdgeRef> incoming = context_.analyses.cfg().incoming[block];
    if (incoming.size() != 1 || body_.blocks[incoming[0].from].exit != ir::Exit::If) return;
    const auto [value, is_plain] = condition_of(incoming[0].from);
    if (is_known(facts_[value], block)) return;
    facts_[value].tested_for = block;
    facts_[value].is_true = is_plain == (incoming[0].index == 0);
  }

  void decide_branch(BlockId block) {
    if (body_.blocks[block].exit != ir::Exit::If) return;
    const auto [value, is_plain] = condition_of(block);
    if (is_known(facts_[value], block)) decided_.emplace_back(block, facts_[value].is_true == is_plain);
  }

  // Code that repeats compresses well, so reusing a value must save more than a byte or two.
  [[nodiscard]] int least_saved() const { return context_.goal == Goal::Size ? 2 : 0; }

  // Engines limit a function's locals, so only so many values may be kept over a long way.
  bool has_local_for(Value repeat, Value leader) {
    constexpr std::uint32_t kFar = 2000;
    constexpr std::uint32_t kMostFarReuses = 5000;
    return body_.is_constant(leader) || facts_[repeat].position - facts_[leader].position < kFar ||
           ++far_reuses_ <= kMostFarReuses;
  }

  // A leader must be kept from its last use up to the repeat. The repeats come latest first, so the leaders
  // whose last use lies behind this one no longer take a slot.
  bool has_slot_for(Value repeat, Value leader) {
    const std::uint32_t position = facts_[repeat].position;
    Fact& fact = facts_[leader];
    if (!context_.frame.is_limited() || body_.is_constant(leader) || fact.kept_until >= position) return true;
    for (; !prolonged_.empty() && prolonged_.top().first >= position; prolonged_.pop())
      added_slots_.release(prolonged_.top().second);
    const Type type = body_[leader].type;
    if (!context_.frame.try_spend(added_slots_.growth_with(type))) return false;
    added_slots_.occupy(type);
    prolonged_.emplace(fact.kept_until, type);
    fact.kept_until = position;
    return true;
  }

  void replace_repeats() {
    // The bytes of a repeat, with those of the repeats that exist only for it.
    ValueMap<int> bytes(body_.value_count());
    for (const Value repeat : repeats_) {
      bytes[repeat] = operation_bytes(body_[repeat]);
      for (const Value operand : body_.operands(repeat)) {
        bytes[repeat] +=
            bytes[operand] != 0 && uses_[operand] == 1 ? bytes[operand] : push_bytes(body_, operand);
      }
    }
    const auto local_bytes = [&](Value value) {
      return uses_[value] > 1 || body_[value].op == Op::Param ? kLocalBytes : 0;
    };

    for (auto next = repeats_.rbegin(); next != repeats_.rend(); ++next) {
      const Value repeat = *next;
      const Value leader = facts_[repeat].leader;
      const int reuse = body_.is_constant(leader)
                            ? push_bytes(body_, leader) * static_cast<int>(std::min(uses_[repeat], 64U))
                            : 2 * kLocalBytes - local_bytes(leader);
      if (only_shrinks(context_.goal) && uses_[repeat] > 0 &&
          reuse + least_saved() >= bytes[repeat] + local_bytes(repeat))
        continue;
      if (uses_[repeat] > 0 && !(has_local_for(repeat, leader) && has_slot_for(repeat, leader))) continue;
      context_.edit.replace(repeat, leader);
      uses_[leader] += uses_[repeat];
      for (const Value operand : body_.operands(repeat)) --uses_[operand];
    }
  }

  const FunctionContext& context_;
  const ir::Body& body_;
  const graph::DominatorPreorder& preorder_;
  Versions versions_;
  ValueMap<Fact> facts_;
  ValueMap<std::uint32_t> uses_;
  IdSet table_;
  std::uint32_t visited_ = 0;
  std::uint32_t far_reuses_ = 0;
  Frame added_slots_;
  std::priority_queue<std::pair<std::uint32_t, Type>> prolonged_;  // by the last use that each leader had
  Worklist<Value> repeats_;                                        // operands before their users
  std::vector<std::pair<BlockId, bool>> decided_;
};

}  // namespace

void number_values(const FunctionContext& context) { ValueNumbering(context).run(); }

}  // namespace reloop::passes
