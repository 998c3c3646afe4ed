#include "wasm/codegen/live_ranges.h"

#include <algorithm>
#include <bit>

namespace reloop::wasm {
namespace {

constexpr std::size_t kFuelPerItem = 32;

template <class Visit>
void for_each_bit(std::uint64_t bits, const Visit& visit) {
  for (; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

}  // namespace

void LiveRanges::compute(const ir::Body& body, const ir::Cfg& cfg, const StackForm& form) {
  cfg_ = &cfg;
  form_ = &form;
  blocks_.clear();
  for (const BlockId block : cfg.order.nodes())
    blocks_.push_back({cfg.incoming[block], form.blocks[block].begin, form.blocks[block].exit + 1,
                       body.blocks[block].first_handler(), form.blocks[block].branch + 1});
  touched_.reset(size_of(blocks_));
  pending_.reset(size_of(blocks_));
  find_repeats();
  find_accesses(body);
  ranges_.clear();
  spans_.assign(body.value_count());
  is_last_use_.assign(form.items.size() + 1, 0);
  fuel_ = kFuelPerItem * (form.items.size() + all_uses_.size()) + 1'000'000;

  // Values that are defined close together are mostly live together, so they make a group.
  far_values_.clear();
  for (const ir::Value value : values_) {
    const Place last_use = uses_[index_of(value)].back();
    if (last_use.block == definitions_[value].block) {  // the uses are in order, so all are in this block
      set_range(value, last_use.position);
      is_last_use_[last_use.position] = 1;
    } else {
      far_values_.push_back(value);
    }
  }
  std::sort(far_values_.begin(), far_values_.end(), [&](ir::Value a, ir::Value b) {
    return std::pair(definitions_[a].position, a) < std::pair(definitions_[b].position, b);
  });
  for (std::size_t first = 0; first < far_values_.size(); first += kGroupSize) {
    const Group group(far_values_.data() + first, std::min(kGroupSize, far_values_.size() - first));
    fuel_ += kFuelPerItem * group.size();
    const bool is_exact = find_live_blocks(group);
    list_live_blocks();
    if (!is_exact || !add_exact_ranges(group)) add_rough_ranges(group);
    for (const Rank block : live_blocks_) blocks_[block].members = {};
  }
}

void LiveRanges::set_range(ir::Value value, ItemIndex to) {
  spans_[value] = {size_of(ranges_), 1};
  ranges_.push_back({definitions_[value].position, to});
}

void LiveRanges::find_repeats() {
  Rank earliest = kNone;  // where the retreating edges of the run at hand lead back to
  ItemIndex until = kNone;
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
    for (ItemIndex position = span.from + 1; position < span.to - 1; ++position) {
      const Item item = form_->items[position];
      all_uses_.push_back_if(item.kind == Item::Get, {item.value, {rank, position}});
      if (item.kind == Item::Set || item.kind == Item::Tee) definitions_[item.value] = {rank, position};
    }
    // The handlers come first, to keep the uses in order.
    for (std::uint32_t index = size_of(block.edges); index-- > 0;) {
      const ir::Edge& edge = block.edges[index];
      const ItemIndex position = block.is_handler(index) ? blocks_[rank].handlers_end : span.to;
      for (std::size_t i = 0; i < edge.args.size(); ++i) {
        if (form_->uses[body.blocks[edge.to].params[i]] != 0 && !body.is_blockless(edge.args[i]))
          all_uses_.push_back({edge.args[i], {rank, position}});
      }
    }
  }
  uses_.fill(body.value_count(), [&](const auto& add) {
    for (const Use& use : all_uses_) add(index_of(use.value), use.place);
  });
  values_.clear();
  for (std::uint32_t index = 0; index < body.value_count(); ++index)
    values_.push_back_if(!uses_[index].empty(), ir::Value{index});
}

LiveRanges::Members& LiveRanges::members_of(Rank block) {
  touched_.insert(block);
  return blocks_[block].members;
}

void LiveRanges::make_live_in(Rank block, Mask values) {
  Members& members = members_of(block);
  const Mask added = values & ~(members.defined | members.live_in);
  if (added == 0) return;
  members.live_in |= added;
  pending_.insert(block);
}

// The latest block goes first, so that without loops each is visited once. Returns whether the fuel lasted.
bool LiveRanges::find_live_blocks(Group group) {
  for (std::size_t i = 0; i < group.size(); ++i) {
    members_of(definitions_[group[i]].block).defined |= Mask{1} << i;
    for (const Place use : uses_[index_of(group[i])]) make_live_in(use.block, Mask{1} << i);
  }
  while (!pending_.empty()) {
    const BlockState& block = blocks_[pending_.pop_greatest()];
    if (!spend(block.incoming.size())) {
      while (!pending_.empty()) pending_.pop_greatest();
      return false;
    }
    for (const ir::EdgeRef edge : block.incoming) {
      const Rank from = cfg_->order.position(edge.from);
      Members& source = members_of(from);
      (edge.index < blocks_[from].first_handler ? source.live_out : source.to_handlers) |=
          block.members.live_in;
      make_live_in(from, block.members.live_in);
    }
  }
  return true;
}

void LiveRanges::list_live_blocks() {
  live_blocks_.clear();
  while (!touched_.empty()) live_blocks_.push_back(touched_.pop_greatest());
  std::reverse(live_blocks_.begin(), live_blocks_.end());
}

// Work is done only where a range starts or ends. Returns whether the fuel lasted.
bool LiveRanges::add_exact_ranges(Group group) {
  for (std::size_t i = 0; i < group.size(); ++i) {
    tracks_[i].ranges.clear();
    tracks_[i].uses = uses_[index_of(group[i])];
  }
  Mask passed_on = 0;  // the values whose range goes on from the block before
  for (const Rank rank : live_blocks_) {
    const BlockState& block = blocks_[rank];
    const Members& members = block.members;
    const Mask starting = members.live_in & ~passed_on;
    if (!spend(std::popcount(starting))) return false;
    for_each_bit(starting, [&](int i) { tracks_[i].start(block.begin); });
    for_each_bit(members.defined, [&](int i) { tracks_[i].start(definitions_[group[i]].position); });
    for_each_bit((members.live_in | members.defined) & ~members.live_out, [&](int i) {
      const bool is_handled = (members.to_handlers >> i & 1) != 0;
      const ItemIndex last_use = std::max(tracks_[i].last_use_in(rank), is_handled ? block.handlers_end : 0);
      tracks_[i].ranges.back().to = last_use;
      is_last_use_[last_use] = 1;
    });
    passed_on = rank + 1 < blocks_.size() ? members.live_out & blocks_[rank + 1].members.live_in : 0;
    for_each_bit(members.live_out & ~passed_on, [&](int i) { tracks_[i].ranges.back().to = block.end; });
  }
  for (std::size_t i = 0; i < group.size(); ++i) {
    spans_[group[i]] = {size_of(ranges_), size_of(tracks_[i].ranges)};
    ranges_.append(tracks_[i].ranges.begin(), tracks_[i].ranges.end());
  }
  return true;
}

void LiveRanges::add_rough_ranges(Group group) {
  for (const ir::Value value : group) {
    const Place last_use = uses_[index_of(value)].back();
    const ItemIndex until = blocks_[last_use.block].repeats_until;
    set_range(value, until == kNone ? last_use.position : until);
  }
}

bool LiveRanges::spend(std::size_t fuel) {
  if (fuel > fuel_) return false;
  fuel_ -= fuel;
  return true;
}

void LiveRanges::Track::start(ItemIndex position) {
  if (ranges.empty() || ranges.back().to != position) ranges.push_back({position, position});
}

ItemIndex LiveRanges::Track::last_use_in(Rank block) {
  while (uses.size() > 1 && uses[1].block <= block) uses = uses.subspan(1);
  return uses.front().block == block ? uses.front().position : 0;
}

}  // namespace reloop::wasm
