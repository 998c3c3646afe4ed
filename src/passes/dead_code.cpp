// Removes overwritten stores, then every value that no effect, branch or result depends on. Marking from
// those roots makes cycles of dead values go too. Branches always count as live, so an endless loop stays.
#include "passes/edit.h"
#include "passes/effects.h"
#include "passes/passes.h"

namespace reloop::passes {
namespace {

// A write that every path from here comes to before anything can read its place or trap.
struct ComingWrite {
  Place place;
  bool may_trap;

  bool operator==(const ComingWrite&) const = default;
};

// Only the nearest few are tracked, which keeps the walk linear.
constexpr std::size_t kMostComingWrites = 8;

// Moves `coming` from after an instruction to before it, and returns whether that is a dead store.
bool step_over(const FunctionContext& context, Value inst, std::vector<ComingWrite>& coming) {
  const ir::Effects effects = effects_of(context.module, context.body, inst);
  if (effects == ir::kPure || (coming.empty() && (effects & ir::kWrites) == 0)) return false;
  const std::optional<Place> place = place_of(context.body, inst);
  const bool may_trap = (effects & ir::kTraps) != 0;
  if (!place || (effects & ir::kWrites) == 0) {
    std::erase_if(coming, [&](const ComingWrite& later) {
      return !place || may_trap || may_overlap(context.module, *place, later.place);
    });
    return false;
  }
  // If this store would trap, so will the one that overwrites it.
  const ComingWrite write{*place, may_trap};
  if (std::find(coming.begin(), coming.end(), write) != coming.end()) return true;
  // Dropping an earlier store that traps would let this write happen.
  std::erase_if(coming, [&](const ComingWrite& later) { return may_trap || later.may_trap; });
  if (coming.size() == kMostComingWrites) coming.erase(coming.begin());
  coming.push_back(write);
  return false;
}

// Walks backwards. Nothing is known across a retreating edge: the loop may never end.
bool remove_dead_stores(const FunctionContext& context) {
  const graph::Order& order = context.analyses.cfg().order;
  std::vector<ComingWrite> at_starts;  // block after block, in postorder
  std::vector<std::uint32_t> ends(order.size() + 1);
  const auto at_start_of = [&](BlockId block) {
    const std::uint32_t position = order.position(block);
    return std::span(at_starts).subspan(ends[position + 1], ends[position] - ends[position + 1]);
  };
  std::vector<ComingWrite> coming;
  bool removed = false;
  for (std::uint32_t position = order.size(); position-- > 0;) {
    const BlockId id = order.nodes()[position];
    ir::Block& block = context.body.blocks[id];
    coming.clear();
    for (const ir::Edge& edge : block.edges) {
      const auto next = order.retreats(id, edge.to) ? std::span<ComingWrite>() : at_start_of(edge.to);
      if (&edge == block.edges.data()) coming.assign(next.begin(), next.end());
      std::erase_if(coming, [&](const ComingWrite& write) {
        return std::find(next.begin(), next.end(), write) == next.end();
      });
    }
    bool found = false;
    for (auto inst = block.code.rbegin(); inst != block.code.rend(); ++inst) {
      if (step_over(context, *inst, coming)) *inst = Value::None, found = true;
    }
    if (found) std::erase(block.code, Value::None);
    removed |= found;
    at_starts.insert(at_starts.end(), coming.begin(), coming.end());
    ends[position] = size_of(at_starts);
  }
  return removed;
}

// A further result counts as its instruction.
ValueMap<std::uint8_t> find_needed_values(const FunctionContext& context) {
  ir::Body& body = context.body;
  struct Slot {
    BlockId block;
    std::uint32_t index;
  };
  ValueMap<Slot> slot_of(body.value_count());
  ValueMap<std::uint8_t> needed(body.value_count());
  std::vector<Value> pending;
  const auto need = [&](Value value) {
    value = body.producer(value);
    if (std::exchange(needed[value], 1) == 0) pending.push_back(value);
  };
  for (BlockId id = 0; id < body.blocks.size(); ++id) {
    const ir::Block& block = body.blocks[id];
    for (std::uint32_t i = 0; i < block.params.size(); ++i) slot_of[block.params[i]] = {id, i};
    for (const Value inst : block.code) {
      if (must_run(effects_of(context.module, body, inst))) need(inst);
    }
    for (const Value value : block.operands) need(value);
  }
  const ir::Cfg& cfg = context.analyses.cfg();
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    for (const Value operand : body.operands(value)) need(operand);
    if (body[value].op != Op::Param) continue;
    const Slot slot = slot_of[value];
    for (const ir::EdgeRef edge : cfg.incoming[slot.block]) need(edge_at(body, edge).args[slot.index]);
  }
  return needed;
}

}  // namespace

Changed remove_dead_code(const FunctionContext& context) {
  bool removed = remove_dead_stores(context);
  const ValueMap<std::uint8_t> needed = find_needed_values(context);
  const auto is_dead = [&](Value value) { return needed[value] == 0; };
  removed |= remove_params(context.body, is_dead);
  for (ir::Block& block : context.body.blocks) removed |= std::erase_if(block.code, is_dead) > 0;
  return removed ? Changed::Values : Changed::Nothing;
}

}  // namespace reloop::passes
