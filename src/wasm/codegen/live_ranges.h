// Where each value that needs a local is live, as ranges of positions.
//
// Each value is followed backwards from its uses to its definition, so the work is the total length of the
// live ranges. Where that would be quadratic, the values that are left get one range that is surely long
// enough.
#pragma once

#include "wasm/codegen/stack_form.h"

namespace reloop::wasm {

// From the item that writes the local up to, and without, the last that reads it.
struct Range {
  Position from;
  Position to;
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
  [[nodiscard]] bool is_last_use(Position get) const { return is_last_use_[get] != 0; }

  // Whether a block at or after this one in the order may lead to it.
  [[nodiscard]] bool may_repeat(BlockId block) const {
    return blocks_[cfg_->order.position(block)].repeats_until != kNone;
  }

 private:
  // A block's place in reverse postorder.
  using Rank = std::uint32_t;

  struct Place {
    Rank block;
    Position position;
  };

  struct Use {
    ir::Value value;
    Place place;
  };

  struct Span {
    std::uint32_t first;
    std::uint32_t count;
  };

  struct BlockState {
    std::span<const ir::EdgeRef> incoming;
    Position begin = 0;
    Position end = 0;
    Position repeats_until = kNone;     // the end of the run of overlapping retreating edges that it lies in
    ir::Value value = ir::Value::None;  // the last one that was live in it
    Position live_to = 0;
  };

  void find_repeats();
  void find_accesses(const ir::Body& body);
  bool follow(ir::Value value);
  void sort_live_blocks(ir::Value value);
  void add_ranges(ir::Value value);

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
  List<Rank> live_blocks_;
  std::size_t fuel_ = 0;
};

}  // namespace reloop::wasm
