#include "wasm/codegen/stack_form.h"

#include <algorithm>
#include <bit>

namespace reloop::wasm {
namespace {

// Two loads may change places, as they can only raise the same trap. This marks any other trap.
constexpr ir::Effects kOtherTrap = 128;
constexpr std::uint16_t kUnplaced = 256;

ir::Effects effects_of(ir::Op op) {
  const ir::Effects effects = ir::info(op).effects;
  const bool is_load = effects == (ir::kReadsMemory | ir::kTraps);
  return effects | (effects & ir::kTraps) * static_cast<unsigned>(!is_load) * kOtherTrap;
}

// The effects that an expression with `effects` must not pass.
unsigned conflicts_of(ir::Effects effects) {
  unsigned conflicts = (effects & ir::kReads) << 3 | ir::reads_changed_by(effects);
  if ((effects & (ir::kWrites | ir::kTraps)) != 0) conflicts |= ir::kWrites | kOtherTrap;
  if ((effects & (ir::kWrites | kOtherTrap)) != 0) conflicts |= ir::kTraps;
  return conflicts;
}

}  // namespace

void Stackifier::run(ir::Body& body, const ir::Cfg& cfg, StackForm& form) {
  body_ = &body;
  form_ = &form;
  count_uses(cfg);
  values_.assign(body.value_count());
  next_write_.assign(body.variables.size(), kNone);
  form.items.clear();
  form.blocks.resize(body.blocks.size());
  for (const BlockId block : cfg.order.nodes()) {
    survey(block);
    find_deadlines(body.blocks[block]);
    order_block(block);
  }
}

void Stackifier::count_uses(const ir::Cfg& cfg) {
  ir::ValueMap<std::uint32_t>& uses = form_->uses;
  uses.assign(body_->value_count());
  params_.assign(body_->value_count());
  for (const ir::Block& block : body_->blocks) {
    for (const ir::Value value : block.code) {
      visit_in_pairs(body_->operands(value),
                     [&](ir::Value operand, std::uint32_t times) { uses[operand] += times; });
    }
    for (const ir::Value operand : block.operands) ++uses[operand];
  }
  // An argument counts once its parameter does, so cycles of parameters that nothing reads cost nothing.
  for (BlockId block = 1; block < body_->blocks.size(); ++block) {
    const auto& params = body_->blocks[block].params;
    for (std::uint32_t i = 0; i < params.size(); ++i) {
      if (uses[params[i]] != 0) pending_.push_back(params[i]);
      params_[params[i]] = {block, i};
    }
  }
  while (!pending_.empty()) {
    const auto [block, index] = params_[pending_.pop_back()];
    for (const ir::EdgeRef edge : cfg.incoming[block]) {
      const ir::Value arg = body_->blocks[edge.from].edges[edge.index].args[index];
      if (uses[arg]++ == 0 && params_[arg].block != kNone) pending_.push_back(arg);
    }
  }
}

RELOOP_FLATTEN void Stackifier::survey(BlockId block) {
  block_ = block;
  const ir::Block& at = body_->blocks[block];
  unplaced_.resize(at.code.size());
  ends_.fill(size_of(at.code));
  for (std::uint32_t index = 0; index < at.code.size(); ++index) {
    const ir::Value value = at.code[index];
    const ir::Op op = (*body_)[value].op;
    ir::Effects effects = effects_of(op);
    unplaced_[index] = effects | kUnplaced;
    const auto operands = body_->operands(value);
    visit_in_pairs(operands, [&](ir::Value operand, std::uint32_t times) {
      ValueState& state = values_[operand];
      const std::uint32_t added = times * static_cast<std::uint32_t>(state.block == block);
      effects |= state.effects * added * static_cast<std::uint32_t>(state.waiting == 0);
      state.waiting += added;
    });
    if (ir::info(op).commutes) {
      const ValueState& left = values_[operands[0]];
      const ValueState& right = values_[operands[1]];
      const bool both_fresh =
          left.block == block && right.block == block && left.waiting + right.waiting == 2;
      if (both_fresh && left.index > right.index) std::swap(operands[0], operands[1]);
    }
    values_[value] = {body_->result_count(value) == 1 ? block : kNone, index, 0, effects};
  }
  for (const ir::Value operand : at.operands)
    values_[operand].waiting += values_[operand].block == block ? 1 : 0;
}

// In `c = load p; p = p + 1; switch c`, moving the load would keep both values of p alive, and cost a copy.
void Stackifier::find_deadlines(const ir::Block& block) {
  if (block.edges.empty()) return;
  bool any = false;
  for (std::uint32_t index = size_of(block.code); index-- > 0;) {
    const ir::Value value = block.code[index];
    ValueState& state = values_[value];
    for (const ir::Value operand : any ? body_->operands(value) : std::span<ir::Value>()) {
      const std::uint32_t variable = (*body_)[operand].variable;
      if (variable != kNone) state.deadline = std::min(state.deadline, next_write_[variable]);
    }
    const std::uint32_t variable = (*body_)[value].variable;
    if (variable != kNone && form_->uses[value] > state.waiting) next_write_[variable] = index, any = true;
  }
  if (!any) return;
  for (const ir::Value value : block.code) {
    ValueState& state = values_[value];
    visit_in_pairs(body_->operands(value), [&](ir::Value operand, std::uint32_t) {
      const ValueState& inner = values_[operand];
      if (inner.deadline < state.deadline && inner.block == block_ && inner.deadline > state.index)
        state.deadline = inner.deadline;
    });
    if ((*body_)[value].variable != kNone) next_write_[(*body_)[value].variable] = kNone;
  }
}

RELOOP_FLATTEN void Stackifier::order_block(BlockId block) {
  const ir::Block& at = body_->blocks[block];
  List<Item>& items = form_->items;
  const Position begin = size_of(items);
  items.push_back({ir::Value::None, Item::Exit});
  place_operands(at.operands);
  const Position operand_items = size_of(items) - begin;

  for (std::size_t index = at.code.size(); index-- > 0;) {
    if (unplaced_[index] == 0) continue;
    const ir::Value value = at.code[index];
    for (std::uint32_t i = 0, count = body_->result_count(value); i < count; ++i) {
      const ir::Value result = ir::Body::result(value, i);
      items.push_back({result, form_->uses[result] == 0 ? Item::Drop : Item::Set});
    }
    place_instruction(value);
    place_operands({});
  }
  items.push_back({ir::Value::None, Item::Begin});
  std::reverse(items.begin() + begin, items.end());
  form_->blocks[block] = {begin, size_of(items) - operand_items, size_of(items) - 1};
}

// Places `operands`, and those that are pending, last first.
void Stackifier::place_operands(std::span<const ir::Value> operands) {
  for (const ir::Value operand : operands) pending_.push_back(operand);
  while (!pending_.empty()) {
    const ir::Value value = pending_.pop_back();
    ValueState& state = values_[value];
    if (state.block == block_ && --state.waiting == 0 && can_move_here(state)) {
      if (form_->uses[value] > 1) form_->items.push_back({value, Item::Tee});
      place_instruction(value);
    } else {
      form_->items.push_back({value, body_->is_constant(value) ? Item::Compute : Item::Get});
    }
  }
}

void Stackifier::place_instruction(ir::Value value) {
  unplaced_[values_[value].index] = 0;
  form_->items.push_back({value, Item::Compute});
  visit_in_pairs(body_->operands(value),
                 [&](ir::Value operand, std::uint32_t times) { pending_.push_back_if(times != 0, operand); });
}

bool Stackifier::can_move_here(const ValueState& state) {
  const auto lies_between = [&](int bit) {
    std::uint32_t& end = ends_[bit];
    while (end > state.index + 1 && (unplaced_[end - 1] >> bit & 1) == 0) --end;
    return end > state.index + 1;
  };
  if (state.deadline != kNone && unplaced_[state.deadline] != 0) return false;
  if (state.effects == ir::kPure || !lies_between(std::countr_zero(kUnplaced))) return true;
  for (unsigned conflicts = conflicts_of(state.effects); conflicts != 0; conflicts &= conflicts - 1) {
    if (lies_between(std::countr_zero(conflicts))) return false;
  }
  return true;
}

}  // namespace reloop::wasm
