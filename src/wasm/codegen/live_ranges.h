// Where each value that needs a local is live, as ranges of positions.
//
// Values are followed backwards from their uses to their definitions, 64 at a time, as the bits of one word.
// So thousands of values that are live through thousands of blocks still get exact ranges, which the values
// of one variable need if they are to share a local. The work has a budget, called fuel, that is linear in
// the function's size. A value that it does not reach gets one range that is surely long enough.
#pragma once

#include <array>

#include "support/bit_heap.h"
#include "wasm/codegen/stack_form.h"

namespace reloop::wasm {

// From the item that writes the local up to, and without, the last that reads it.
struct Range {
  ItemIndex from;
  ItemIndex to;
};

class LiveRanges {
 public:
  void compute(const ir::Body& body, const ir::Cfg& cfg, const StackForm& form);

  // Those that need a local, by number.
  [[nodiscard]] std::span<const ir::Value> values() const { return values_; }

  // In order, and apart from each other. None, for a value that needs no local.
  [[nodiscard]] std::span<const Range> of(ir::Value value) const {
    return {ranges_.data() + spans_[value].first, spans_[value].count};
  }
  [[nodiscard]] bool is_last_use(ItemIndex get) const { return is_last_use_[get] != 0; }

  // Whether a block at or after this one in the order may lead to it.
  [[nodiscard]] bool may_repeat(BlockId block) const {
    return blocks_[cfg_->order.position(block)].repeats_until != kNone;
  }

 private:
  // A block's place in reverse postorder.
  using Rank = std::uint32_t;

  struct Place {
    Rank block;
    ItemIndex position;
  };

  struct Use {
    ir::Value value;
    Place place;
  };

  struct Span {
    std::uint32_t first;
    std::uint32_t count;
  };

  // Values that are followed together, and a set of them.
  using Group = std::span<const ir::Value>;
  using Mask = std::uint64_t;
  static constexpr std::size_t kGroupSize = 64;

  // What a block has to do with the members of the group at hand.
  struct Members {
    Mask defined = 0;
    Mask live_in = 0;
    Mask live_out = 0;
    Mask to_handlers = 0;  // live into a handler. Unless they are live out too, they die at `handlers_end`
  };

  // One member's ranges, as they are found in order.
  struct Track {
    List<Range> ranges;
    std::span<const Place> uses;  // those that are not yet passed

    void start(ItemIndex position);
    ItemIndex last_use_in(Rank block);  // 0 if it has none there
  };

  struct BlockState {
    std::span<const ir::EdgeRef> incoming;
    ItemIndex begin = 0;
    ItemIndex end = 0;
    std::uint32_t first_handler = 0;  // among its edges
    ItemIndex handlers_end = 0;       // where its call has returned, if it has handlers
    ItemIndex repeats_until = kNone;  // the end of the run of overlapping retreating edges that it lies in
    Members members;
  };

  void find_repeats();
  void find_accesses(const ir::Body& body);
  void set_range(ir::Value value, ItemIndex to);
  Members& members_of(Rank block);
  void make_live_in(Rank block, Mask values);
  bool find_live_blocks(Group group);
  void list_live_blocks();
  bool add_exact_ranges(Group group);
  void add_rough_ranges(Group group);
  bool spend(std::size_t fuel);

  const ir::Cfg* cfg_ = nullptr;
  const StackForm* form_ = nullptr;
  List<ir::Value> values_;
  List<Range> ranges_;
  ir::ValueMap<Span> spans_;  // in ranges_
  std::vector<std::uint8_t> is_last_use_;

  List<BlockState> blocks_;  // by rank
  ir::ValueMap<Place> definitions_;
  List<Use> all_uses_;
  Buckets<Place> uses_;
  List<ir::Value> far_values_;  // those with a use outside their block
  BitHeap touched_;             // the blocks that have members, until they are listed
  List<Rank> live_blocks_;      // those blocks, in order
  BitHeap pending_;             // the blocks whose predecessors have yet to learn what is live in them
  std::array<Track, kGroupSize> tracks_;
  std::size_t fuel_ = 0;
};

}  // namespace reloop::wasm
