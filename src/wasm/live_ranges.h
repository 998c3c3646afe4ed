// Where each value that needs a local is live, as ranges of positions.
//
// Each value is followed backwards from its uses to its definition, so the work is the total length of the
// live ranges. Where that would be quadratic, the values that are left get one range that is surely long
// enough.
#pragma once

#include "wasm/stack_form.h"

namespace reloop::wasm {

// From the item that writes the local up to, and without, the last that reads it.
struct Range {
  Position from;
  Position to;
};

class LiveRanges {
 public:
  void compute(const ir::Body& body, const ir::Cfg& cfg, const StackForm& form);

  // In order, and apart from each other. None, for a value that needs no local.
  [[nodiscard]] std::span<const Range> of(ir::Value value) const {
    return {ranges_.data() + first_range_[index_of(value)],
            ranges_.data() + first_range_[index_of(value) + 1]};
  }
  [[nodiscard]] bool is_last_use(Position get) const { return is_last_use_[get] != 0; }

  // Whether a block at or after this one in the order may lead to it.
  [[nodiscard]] bool may_repeat(BlockId block) const { return blocks_[block].repeats_until != kNone; }

 private:
  struct Place {
    BlockId block;
    Position position;
  };

  struct BlockState {
    Position repeats_until = kNone;     // the end of the run of overlapping retreating edges that it lies in
    ir::Value value = ir::Value::None;  // the last one that was live in it
    Position live_to = 0;
  };

  void find_repeats();
  void find_accesses(const ir::Body& body);
  bool follow(ir::Value value);
  void reach(ir::Value value, Place place);
  void add_range(ir::Value value, Range range);

  const ir::Cfg* cfg_ = nullptr;
  const StackForm* form_ = nullptr;
  std::vector<Range> ranges_;
  std::vector<std::uint32_t> first_range_;
  std::vector<std::uint8_t> is_last_use_;

  std::vector<BlockState> blocks_;
  ir::ValueMap<Place> definitions_;
  std::vector<std::pair<ir::Value, Place>> all_uses_;
  Buckets<Place> uses_;
  std::vector<BlockId> live_blocks_;
  std::size_t fuel_ = 0;
};

}  // namespace reloop::wasm
