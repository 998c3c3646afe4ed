// Loop-invariant code motion. One sweep in reverse postorder sends each instruction straight to the preheader
// of the outermost loop that it can leave, which is where hoisting from loop after loop would bring it.
// O(N log N).
//
// Places are told by their depth in the loop forest. Each reason for staying inside gives a least depth:
// where the operands are, what the loops write, and what has run since they were entered.
#include "passes/helpers/effects.h"
#include "passes/helpers/loop_edit.h"
#include "passes/helpers/queries.h"
#include "passes/passes.h"

namespace reloop::passes {
namespace {

// What a loop and those in it write: a few known places, and anything that `unknown` covers.
struct LoopWrites {
  static constexpr std::size_t kMostPlaces = 8;

  List<Access, kMostPlaces> places;
  ir::States known;
  ir::States unknown;

  void add(const Access& place) {
    if (std::find(places.begin(), places.end(), place) != places.end()) return;
    const bool fits = places.size() < kMostPlaces;
    if (fits) places.push_back(place);
    (fits ? known : unknown).add(place.state);
  }

  [[nodiscard]] bool may_change(const ir::Module& module, ir::States reads,
                                const std::optional<Access>& place) const {
    if (reads.meets(place ? unknown : unknown | known)) return true;
    return place && std::any_of(places.begin(), places.end(),
                                [&](const Access& written) { return may_overlap(module, *place, written); });
  }
};

// The least depth to which an instruction that may trap can move without passing a branch or an effect. Loads
// may pass each other, since they can only raise the same trap.
struct TrapFloor {
  std::uint32_t for_loads = 0;
  std::uint32_t for_others = 0;
};

class Hoister {
 public:
  explicit Hoister(const FunctionContext& context)
      : context_(context),
        body_(context.body),
        loops_(context.analyses.loops()),
        facts_(loops_.size()),
        home_(body_.value_count(), kNoLoop),
        floors_(body_.blocks.size()) {}

  void run() {
    survey();
    bool any_hope = false;
    for (LoopId loop = 1; loop < loops_.size(); ++loop) any_hope |= !is_hopeless(loop);
    if (!any_hope) return;
    uses_ = count_uses(body_);
    if (context_.goal == Goal::Speed) estimate_pressure();
    for (const BlockId id : context_.analyses.cfg().order.nodes()) {
      if (loops_.loop_of(id) != kNoLoop) visit(id);
    }
    const ir::Cfg& cfg = context_.analyses.cfg();
    for (LoopId loop = 1; loop < loops_.size(); ++loop) {
      report(loop);
      const std::vector<Value>& hoisted = facts_[loop].hoisted;
      if (hoisted.empty()) continue;
      const BlockId preheader = ensure_preheader(context_.edit, HeaderEdges(cfg, loops_, loop));
      for (const Value inst : hoisted) context_.edit.append(preheader, inst);
    }
  }

 private:
  // The budget: so many more values may be live across one nest of loops.
  static constexpr std::uint32_t kMostKeptPerNest = 256;

  struct LoopFacts {
    LoopWrites writes;
    Pressure pressure;
    std::uint32_t least_depth = 0;  // nothing leaves a loop with several entries
    std::uint32_t kept_in_nest = 0;
    std::vector<Value> hoisted;
    const char* obstacle = nullptr;  // the first that held back an instruction with invariant operands
  };

  void survey() {
    for (BlockId id = 0; id < body_.blocks.size(); ++id) {
      const LoopId loop = loops_.loop_of(id);
      if (loop == kNoLoop) continue;
      for (const Value param : body_.blocks[id].params) home_[param] = loop;
      for (const Value inst : body_.blocks[id].code) {
        for (std::uint32_t i = body_.result_count(inst); i-- > 0;) home_[ir::Body::result(inst, i)] = loop;
        const ir::States writes = ir::effects_in(context_.module, body_[inst]).writes;
        if (writes.empty()) continue;
        const std::optional<Access> place = access_of(body_, inst);
        if (place) facts_[loop].writes.add(*place);
        if (!place) facts_[loop].writes.unknown |= writes;
      }
    }
    for (LoopId loop = 1; loop < loops_.size(); ++loop) {
      LoopWrites& outer = facts_[loops_.parent(loop)].writes;
      outer.unknown |= facts_[loop].writes.unknown;
      for (const Access& place : facts_[loop].writes.places) outer.add(place);
    }
    for (LoopId loop = loops_.size(); loop-- > 1;) {
      facts_[loop].least_depth =
          loops_.is_natural(loop) ? facts_[loops_.parent(loop)].least_depth : loops_.depth(loop);
    }
  }

  [[nodiscard]] bool calls_would_spill(LoopId loop) const {
    return context_.goal == Goal::Speed && facts_[loop].writes.unknown == ir::States::all();
  }

  // Nothing leaves it, and nobody asks why.
  [[nodiscard]] bool is_hopeless(LoopId loop) const {
    return calls_would_spill(loop) && context_.remarks == nullptr;
  }

  // What a loop carries round, and what its own blocks read from outside it.
  void estimate_pressure() {
    ValueMap<LoopId> counted_for(body_.value_count(), kNoLoop);
    for (const BlockId id : context_.analyses.cfg().order.nodes()) {
      const LoopId loop = loops_.loop_of(id);
      if (loop == kNoLoop) continue;
      Pressure& pressure = facts_[loop].pressure;
      if (loops_.heads_natural_loop(id)) {
        for (const Value param : body_.blocks[id].params) ++pressure[body_[param].type];
      }
      ir::for_each_use(body_, body_.blocks[id], [&](Value value) {
        if (home_[value] != loop && !body_.is_constant(value) &&
            std::exchange(counted_for[value], loop) != loop)
          ++pressure[body_[value].type];
      });
    }
  }

  [[nodiscard]] TrapFloor floor_at_start(BlockId id) const {
    const LoopId loop = loops_.loop_of(id);
    const bool is_header = loops_.heads_natural_loop(id);
    const std::span<const ir::EdgeRef> incoming = context_.analyses.cfg().incoming[id];
    // Back edges come last.
    const bool has_one_way_in =
        incoming.size() == 1 || (is_header && loops_.contains(loop, incoming[1].from));
    if (has_one_way_in && body_.blocks[incoming[0].from].exit == ir::Exit::Goto)
      return floors_[incoming[0].from];
    const std::uint32_t depth = loops_.depth(loop) - (is_header ? 1 : 0);
    return {depth, depth};
  }

  void visit(BlockId id) {
    const LoopId loop = loops_.loop_of(id);
    TrapFloor& floor = floors_[id] = floor_at_start(id);
    // Only a Goto hands its floor on.
    if (is_hopeless(loop) && body_.blocks[id].exit != ir::Exit::Goto) return;
    for (const Value inst : body_.blocks[id].code) {
      const ir::Effects effects = effects_of(context_.module, body_, inst);
      const bool is_load = effects.trap == Trap::AsLoad;
      const std::uint32_t least = is_load ? floor.for_loads : effects.must_run() ? floor.for_others : 0;
      const std::uint32_t depth = choose_depth(inst, id, effects, least);
      if (effects.must_run()) floor.for_others = std::max(floor.for_others, depth);
      if (effects.must_run() && !is_load) floor.for_loads = depth;
      if (depth == loops_.depth(loop)) continue;
      const LoopId left = loops_.tree().ancestor_at(loop, depth + 1);
      facts_[left].hoisted.push_back(inst);
      home_[inst] = loops_.parent(left);
    }
    context_.edit.remove_code_if(
        id, [&](Value inst) { return body_[inst].type != Type::Void && home_[inst] != loop; });
  }

  std::uint32_t choose_depth(Value inst, BlockId block, ir::Effects effects, std::uint32_t trap_floor) {
    const LoopId loop = loops_.loop_of(block);
    const std::uint32_t here = loops_.depth(loop);
    if (is_hopeless(loop) || !effects.writes.empty() || effects.allocates || body_[inst].type == Type::Void)
      return here;
    std::uint32_t depth = facts_[loop].least_depth;
    for (const Value operand : body_.operands(inst)) {
      if (home_[operand] == loop) return here;
      depth = std::max(depth, loops_.depth(loops_.tree().common_ancestor(loop, home_[operand])));
    }
    if (depth == here) return here;
    const std::uint32_t unchanged = effects.reads.empty() ? 0 : depth_of_writer(inst, loop, effects);
    const char* obstacle = unchanged == here    ? "the loop may write what it reads"
                           : trap_floor == here ? "it may trap, and is not sure to run first"
                                                : spend_register(inst, block);
    if (facts_[loop].obstacle == nullptr) facts_[loop].obstacle = obstacle;
    return obstacle != nullptr ? here : std::max({depth, unchanged, trap_floor});
  }

  // The depth of the innermost loop around a read that may change its outcome.
  [[nodiscard]] std::uint32_t depth_of_writer(Value read, LoopId loop, ir::Effects effects) const {
    if (reads_shared_memory(context_.module, body_[read])) return loops_.depth(loop);
    const std::optional<Access> place = access_of(body_, read);
    return loops_.depth(loops_.tree().nearest(loop, [&](LoopId outer) {
      return outer == kNoLoop || facts_[outer].writes.may_change(context_.module, effects.reads, place);
    }));
  }

  // Counts the register that a hoisted value takes, or says why it is not worth one.
  const char* spend_register(Value inst, BlockId block) {
    constexpr float kLeastShareOfTurns = 0.4F;
    const LoopId loop = loops_.loop_of(block);
    const bool for_speed = context_.goal == Goal::Speed;
    if (for_speed) {
      if (calls_would_spill(loop)) return "the loop's calls would spill it";
      if (frequencies_.empty()) frequencies_ = estimate_block_frequencies(body_, context_.analyses);
      if (frequencies_[block] < kLeastShareOfTurns * frequencies_[loops_.headers(loop).front()])
        return "it seldom runs";
    }
    for (const Value operand : body_.operands(inst)) {
      if (uses_[operand] == 1 && !body_.is_constant(operand)) return nullptr;  // it takes over that register
    }
    std::uint32_t& pressure = facts_[loop].pressure[body_[inst].type];
    std::uint32_t& in_nest = facts_[loops_.tree().ancestor_at(loop, 1)].kept_in_nest;
    if ((for_speed && pressure >= kRegisters) || in_nest == kMostKeptPerNest)
      return "no register is free for it";
    if (!context_.frame.try_spend(slot_bytes(body_[inst].type))) return kRecursionNeedsSmallFrame;
    ++pressure;
    ++in_nest;
    return nullptr;
  }

  void report(LoopId loop) const {
    if (context_.remarks == nullptr) return;
    const LoopFacts& facts = facts_[loop];
    std::string text = "values hoisted to the preheader: " + std::to_string(facts.hoisted.size());
    if (facts.obstacle != nullptr) text.append("; an invariant one stays because ").append(facts.obstacle);
    context_.remark(loops_.headers(loop).front(), loops_.is_natural(loop) ? text : kSeveralEntries);
  }

  const FunctionContext& context_;
  const ir::Body& body_;
  const graph::LoopForest& loops_;
  std::vector<LoopFacts> facts_;
  ValueMap<std::uint32_t> uses_;
  ValueMap<LoopId> home_;          // the innermost loop in which a value is now made
  std::vector<TrapFloor> floors_;  // at the end of each block
  std::vector<float> frequencies_;
};

}  // namespace

void hoist_invariants(const FunctionContext& context) {
  if (context.analyses.dominators().has_cycles()) Hoister(context).run();
}

}  // namespace reloop::passes
