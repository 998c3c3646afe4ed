#include "wasm/codegen/live_ranges.h"

#include <algorithm>

namespace reloop::wasm {

void LiveRanges::compute(const ir::Body& body, const ir::Cfg& cfg, const StackForm& form) {
  cfg_ = &cfg;
  form_ = &form;
  blocks_.clear();
  for (const BlockId block : cfg.order.nodes())
    blocks_.push_back({cfg.incoming[block], form.blocks[block].begin, form.blocks[block].exit + 1});
  find_repeats();
  find_accesses(body);
  ranges_.clear();
  spans_.assign(body.value_count());
  is_last_use_.assign(form.items.size() + 1, 0);
  fuel_ = 32 * (form.items.size() + all_uses_.size()) + 1'000'000;

  for (const ir::Value value : values_) {
    const std::uint32_t first = size_of(ranges_);
    const Place definition = definitions_[value];
    const Place last_use = uses_[index_of(value)].back();
    if (last_use.block == definition.block) {  // the uses are in order, so all are in this block
      ranges_.push_back({definition.position, last_use.position});
      is_last_use_[last_use.position] = 1;
    } else if (follow(value)) {
      sort_live_blocks(value);
      add_ranges(value);
    } else {
      const Position until = blocks_[last_use.block].repeats_until;
      ranges_.push_back({definition.position, until == kNone ? last_use.position : until});
    }
    spans_[value] = {first, size_of(ranges_) - first};
  }
}

void LiveRanges::add_ranges(ir::Value value) {
  for (const Place use : uses_[index_of(value)])
    is_last_use_[use.position] = static_cast<std::uint8_t>(blocks_[use.block].live_to == use.position);
  Range range{definitions_[value].position, blocks_[live_blocks_[0]].live_to};
  for (std::size_t i = 1; i < live_blocks_.size(); ++i) {
    const BlockState& block = blocks_[live_blocks_[i]];
    if (block.begin != range.to) ranges_.push_back(std::exchange(range, {block.begin, 0}));
    range.to = block.live_to;
  }
  ranges_.push_back(range);
}

void LiveRanges::find_repeats() {
  Rank earliest = kNone;  // where the retreating edges of the run at hand lead back to
  Position until = kNone;
  for (Rank block = size_of(blocks_); block-- > 0;) {
    if (block < earliest) until = blocks_[block].end;
    for (const BlockId to : cfg_->graph.successors(cfg_->order.nodes()[block]))
      earliest = std::min(earliest, cfg_->order.position(to));
    if (block >= earliest) blocks_[block].repeats_until = until;
  }
}

RELOOP_FLATTEN void LiveRanges::find_accesses(const ir::Body& body) {
  definitions_.resize(body.value_count());
  all_uses_.clear();
  for (Rank rank = 0; rank < blocks_.size(); ++rank) {
    const ir::Block& block = body.blocks[cfg_->order.nodes()[rank]];
    const Range span{blocks_[rank].begin, blocks_[rank].end};
    for (const ir::Value param : block.params) definitions_[param] = {rank, span.from};
    for (Position position = span.from + 1; position < span.to - 1; ++position) {
      const Item item = form_->items[position];
      if (item.kind == Item::Get) all_uses_.push_back({item.value, {rank, position}});
      if (item.kind == Item::Set || item.kind == Item::Tee) definitions_[item.value] = {rank, position};
    }
    for (const ir::Edge& edge : block.edges) {
      for (std::size_t i = 0; i < edge.args.size(); ++i) {
        if (form_->uses[body.blocks[edge.to].params[i]] != 0 && !body.is_constant(edge.args[i]))
          all_uses_.push_back({edge.args[i], {rank, span.to}});
      }
    }
  }
  uses_.fill(body.value_count(), [&](const auto& add) {
    for (const Use& use : all_uses_) add(index_of(use.value), use.place);
  });
  values_.clear();
  for (std::uint32_t index = 0; index < body.value_count(); ++index) {
    if (!uses_[index].empty()) values_.push_back(ir::Value{index});
  }
}

// Finds the blocks in which a value is live, unless the fuel runs out. Each value brings a little of its own.
RELOOP_FLATTEN bool LiveRanges::follow(ir::Value value) {
  fuel_ += 32;
  live_blocks_.clear();
  for (const Place use : uses_[index_of(value)]) {
    if (std::exchange(blocks_[use.block].value, value) != value) live_blocks_.push_back(use.block);
    blocks_[use.block].live_to = use.position;  // they come in order
  }
  const Rank home = definitions_[value].block;
  for (std::size_t i = 0; i < live_blocks_.size(); ++i) {
    if (live_blocks_[i] == home) continue;
    const std::span<const ir::EdgeRef> sources = blocks_[live_blocks_[i]].incoming;
    if (sources.size() > fuel_) return false;
    fuel_ -= sources.size();
    for (const ir::EdgeRef edge : sources) {
      const Rank from = cfg_->order.position(edge.from);
      BlockState& state = blocks_[from];
      state.live_to = state.end;
      if (std::exchange(state.value, value) != value) live_blocks_.push_back(from);
    }
  }
  return true;
}

// A value is mostly live in a good part of the blocks that it spans. Picking those out is quicker than
// sorting.
void LiveRanges::sort_live_blocks(ir::Value value) {
  constexpr std::size_t kSparse = 16;
  const Rank first = definitions_[value].block;
  Rank last = first;
  for (const Rank block : live_blocks_) last = std::max(last, block);
  if (last - first > kSparse * live_blocks_.size())
    return std::sort(live_blocks_.begin(), live_blocks_.end());
  live_blocks_.clear();
  for (Rank block = first; block <= last; ++block) {
    if (blocks_[block].value == value) live_blocks_.push_back(block);
  }
}

}  // namespace reloop::wasm
