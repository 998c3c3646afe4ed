#include "wasm/live_ranges.h"

#include <algorithm>

namespace reloop::wasm {

void LiveRanges::compute(const ir::Body& body, const ir::Cfg& cfg, const StackForm& form) {
  cfg_ = &cfg;
  form_ = &form;
  blocks_.assign(body.blocks.size(), {});
  find_repeats();
  find_accesses(body);
  ranges_.clear();
  first_range_.resize(body.value_count() + 1);
  is_last_use_.assign(form.items.size(), 0);
  fuel_ = 32 * (form.items.size() + all_uses_.size()) + 1'000'000;

  for (std::uint32_t index = 0; index < body.value_count(); ++index) {
    const ir::Value value{index};
    first_range_[index] = size_of(ranges_);
    const auto uses = uses_[index];
    if (uses.empty()) continue;
    const Place definition = definitions_[value];
    if (uses.back().block == definition.block) {  // the uses are in order, so all are in this block
      add_range(value, {definition.position, uses.back().position});
    } else if (follow(value)) {
      std::sort(live_blocks_.begin(), live_blocks_.end(),
                [&](BlockId a, BlockId b) { return form.blocks[a].begin < form.blocks[b].begin; });
      for (const BlockId block : live_blocks_) {
        add_range(value, {std::max(form.blocks[block].begin, definition.position), blocks_[block].live_to});
      }
    } else {
      const Position until = blocks_[uses.back().block].repeats_until;
      ranges_.push_back({definition.position, until == kNone ? uses.back().position : until});
    }
  }
  first_range_.back() = size_of(ranges_);
}

void LiveRanges::add_range(ir::Value value, Range range) {
  if (range.to < form_->items.size() && form_->items[range.to].kind == Item::Get) is_last_use_[range.to] = 1;
  if (ranges_.size() > first_range_[index_of(value)] && ranges_.back().to == range.from) {
    ranges_.back().to = range.to;
  } else {
    ranges_.push_back(range);
  }
}

void LiveRanges::find_repeats() {
  const auto order = cfg_->order.nodes();
  std::uint32_t earliest = kNone;  // where the retreating edges of the run at hand lead back to
  Position until = kNone;
  for (std::uint32_t position = size_of(order); position-- > 0;) {
    const BlockId block = order[position];
    if (position < earliest) until = form_->blocks[block].exit + 1;
    for (const BlockId to : cfg_->graph.successors(block))
      earliest = std::min(earliest, cfg_->order.position(to));
    if (position >= earliest) blocks_[block].repeats_until = until;
  }
}

void LiveRanges::find_accesses(const ir::Body& body) {
  definitions_.resize(body.value_count());
  all_uses_.clear();
  for (const BlockId block : cfg_->order.nodes()) {
    const BlockItems& span = form_->blocks[block];
    for (const ir::Value param : body.blocks[block].params) definitions_[param] = {block, span.begin};
    for (Position position = span.begin + 1; position < span.exit; ++position) {
      const Item item = form_->items[position];
      if (item.kind == Item::Get) all_uses_.push_back({item.value, {block, position}});
      if (item.kind == Item::Set || item.kind == Item::Tee) definitions_[item.value] = {block, position};
    }
    for (const ir::Edge& edge : body.blocks[block].edges) {
      for (std::size_t i = 0; i < edge.args.size(); ++i) {
        if (form_->uses[body.blocks[edge.to].params[i]] == 0 || body.is_constant(edge.args[i])) continue;
        all_uses_.push_back({edge.args[i], {block, span.exit + 1}});
      }
    }
  }
  uses_.fill(body.value_count(), [&](const auto& add) {
    for (const auto& [value, place] : all_uses_) add(index_of(value), place);
  });
}

// Finds the blocks in which a value is live, unless the fuel runs out. Each value brings a little of its own.
bool LiveRanges::follow(ir::Value value) {
  fuel_ += 32;
  live_blocks_.clear();
  for (const Place use : uses_[index_of(value)]) reach(value, use);
  for (std::size_t i = 0; i < live_blocks_.size(); ++i) {
    if (live_blocks_[i] == definitions_[value].block) continue;
    const auto incoming = cfg_->incoming[live_blocks_[i]];
    if (incoming.size() > fuel_) return false;
    fuel_ -= incoming.size();
    for (const ir::EdgeRef edge : incoming) reach(value, {edge.from, form_->blocks[edge.from].exit + 1});
  }
  return true;
}

void LiveRanges::reach(ir::Value value, Place place) {
  BlockState& state = blocks_[place.block];
  if (state.value != value) {
    state.value = value;
    state.live_to = 0;
    live_blocks_.push_back(place.block);
  }
  state.live_to = std::max(state.live_to, place.position);
}

}  // namespace reloop::wasm
