#include "wasm/codegen/stack_form.h"

#include <algorithm>

#include "ir/typing.h"

namespace reloop::wasm {
namespace {

bool is_observable(ir::Effects effects) {
  return !effects.writes.empty() || effects.trap == ir::Trap::Otherwise;
}

}  // namespace

void Stackifier::run(const ir::Module& module, const ir::Body& body, const ir::Cfg& cfg, StackForm& form) {
  module_ = &module;
  body_ = &body;
  form_ = &form;
  has_handlers_ = body.has_handlers();
  keeps_order_ = module.debugging == ir::Debugging::Steps;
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
    ir::for_each_operand(*body_, block.code, [&](ir::Value operand) { ++uses[operand]; });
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
  const std::uint32_t count = size_of(at.code);
  slots_.resize(count);
  ends_ = {.any = count, .traps = count, .observable = count};
  ends_.readers.fill(count);
  ends_.writers.fill(count);
  for (std::uint32_t index = 0; index < count; ++index) {
    const ir::Value value = at.code[index];
    ValueState state{body_->result_count(value) == 1 ? block : kNone, index, 0,
                     ir::effects_in(*module_, (*body_)[value])};
    slots_[index] = {state.effects};
    const auto operands = body_->operands(value);
    for (const ir::Value operand : operands) {
      ValueState& inner = values_[operand];
      if (inner.block == block && inner.waiting++ == 0) state.effects |= inner.effects;
    }
    if (ir::info((*body_)[value].op).commutes) {
      const ValueState& left = values_[operands[0]];
      const ValueState& right = values_[operands[1]];
      const bool both_fresh =
          left.block == block && right.block == block && left.waiting + right.waiting == 2;
      state.is_swapped = both_fresh && left.index > right.index;
    }
    values_[value] = state;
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
    for (const ir::Value operand : any ? body_->operands(value) : std::span<const ir::Value>()) {
      const std::uint32_t variable = (*body_)[operand].variable;
      if (variable != kNone) state.deadline = std::min(state.deadline, next_write_[variable]);
    }
    const std::uint32_t variable = (*body_)[value].variable;
    if (variable != kNone && form_->uses[value] > state.waiting) {
      next_write_[variable] = index;
      any = true;
    }
  }
  if (!any) return;
  for (const ir::Value value : block.code) {
    ValueState& state = values_[value];
    for (const ir::Value operand : body_->operands(value)) {
      const ValueState& inner = values_[operand];
      if (inner.deadline < state.deadline && inner.block == block_ && inner.deadline > state.index)
        state.deadline = inner.deadline;
    }
    if ((*body_)[value].variable != kNone) next_write_[(*body_)[value].variable] = kNone;
  }
}

RELOOP_FLATTEN void Stackifier::order_block(BlockId block) {
  const ir::Block& at = body_->blocks[block];
  List<Item>& items = form_->items;
  const ItemIndex begin = size_of(items);
  items.push_back({ir::Value::None, Item::Exit});
  // The engine may put a block's test under other handlers than its code, so nothing that throws may move
  // there.
  place_operands(at.operands, !has_handlers_);
  const ItemIndex operand_items = size_of(items) - begin;

  for (std::size_t index = at.code.size(); index-- > 0;) {
    if (slots_[index].is_placed) continue;
    const ir::Value value = at.code[index];
    for (std::uint32_t i = 0, count = body_->result_count(value); i < count; ++i) {
      const ir::Value result = ir::Body::result(value, i);
      items.push_back({result, form_->uses[result] == 0 ? Item::Drop : Item::Set});
    }
    place_instruction(value);
    place_operands({}, true);
  }
  items.push_back({ir::Value::None, Item::Begin});
  std::reverse(items.begin() + begin, items.end());
  const ItemIndex exit = size_of(items) - 1;
  ItemIndex branch = exit;
  while (!at.tags.empty() && items[branch].kind != Item::Compute) --branch;
  form_->blocks[block] = {begin, size_of(items) - operand_items, exit, branch};
}

// Places `operands`, and those that are pending, last first.
void Stackifier::place_operands(std::span<const ir::Value> operands, bool may_move_throws) {
  for (const ir::Value operand : operands) pending_.push_back(operand);
  while (!pending_.empty()) {
    const ir::Value value = pending_.pop_back();
    ValueState& state = values_[value];
    if (state.block == block_ && --state.waiting == 0 &&
        (may_move_throws || !ir::may_throw(*module_, (*body_)[value])) && can_move_here(state)) {
      if (form_->uses[value] > 1) form_->items.push_back({value, Item::Tee});
      place_instruction(value);
    } else {
      form_->items.push_back({value, body_->is_constant(value) ? Item::Compute : Item::Get});
    }
  }
}

void Stackifier::place_instruction(ir::Value value) {
  slots_[values_[value].index].is_placed = true;
  form_->items.push_back({value, Item::Compute});
  for (const ir::Value operand : body_->operands(value)) pending_.push_back(operand);
  if (values_[value].is_swapped) std::swap(pending_.end()[-1], pending_.end()[-2]);
}

// The expression would move down past the instructions after it that are not placed yet.
bool Stackifier::can_move_here(const ValueState& value) {
  const auto would_pass = [&](std::uint32_t& end, const auto& is_of_kind) {
    while (end > value.index + 1 && (slots_[end - 1].is_placed || !is_of_kind(slots_[end - 1].effects)))
      --end;
    return end > value.index + 1;
  };
  if (value.deadline != kNone && !slots_[value.deadline].is_placed) return false;
  if (keeps_order_) return !would_pass(ends_.any, [](ir::Effects) { return true; });
  const ir::Effects own = value.effects;
  if (own.is_pure() || !would_pass(ends_.any, [](ir::Effects) { return true; })) return true;
  if (own.must_run() && would_pass(ends_.observable, is_observable)) return false;
  if (is_observable(own) && would_pass(ends_.traps, [](ir::Effects other) { return other.may_trap(); }))
    return false;
  for (unsigned i = 0; i < ir::kStateCount; ++i) {
    const auto state = static_cast<ir::State>(i);
    const auto reads = [&](ir::Effects effects) { return effects.reads.has(state); };
    const auto writes = [&](ir::Effects effects) { return effects.writes.has(state); };
    if (reads(own) && would_pass(ends_.writers[i], writes)) return false;
    if (writes(own) && would_pass(ends_.readers[i], reads)) return false;
  }
  return true;
}

}  // namespace reloop::wasm
