// The innermost or the outermost loops of a body, as pieces that can be copied whole.
#pragma once

#include "ir/block_copier.h"
#include "passes/helpers/loop_edit.h"

namespace reloop::passes {

// One natural loop, with the loops in it.
struct Region {
  LoopId loop = kNoLoop;
  std::span<const BlockId> blocks;  // in reverse postorder, so the header comes first
  std::vector<Value> values;        // its parameters and instructions, in that order of blocks
  std::vector<Value> outputs;       // what it makes and others read, the arguments of its exits included
  std::vector<ir::EdgeRef> exits;
  bool has_handlers = false;  // Then it cannot be copied: the outputs would be wrong on the way to a handler.
};

class Regions {
 public:
  enum class Kind : std::uint8_t { Innermost, Outermost };

  Regions(const ir::Body& body, Analyses& analyses, Kind kind);

  // Whether a loop is of the kind asked for. It may have several entries.
  [[nodiscard]] bool has(LoopId loop) const { return !blocks_[loop].empty(); }
  [[nodiscard]] Region describe(LoopId loop) const;
  [[nodiscard]] bool holds(LoopId loop, BlockId block) const {
    return block < region_of_.size() && region_of_[block] == loop;
  }
  [[nodiscard]] bool makes(LoopId loop, Value value) const { return holds(loop, made_in_[value]); }

  [[nodiscard]] const graph::Dominators& dominators() const { return dominators_; }

  // Whether the arguments that `copy` would put on the exits are few for the size of the region.
  static bool can_afford_copy(const Region& region);

  // Copies a region with a copier that has been started. All exits of the copy lead to one new block, which
  // is returned. Its parameters are the `outputs` and then, if asked for, the position of the exit taken.
  BlockId copy(const Region& region, std::span<const Value> outputs, bool tell_exit, ir::BlockCopier& copier,
               Editor& target) const;

 private:
  void find_outputs();

  const ir::Body& body_;
  const graph::Dominators& dominators_;
  std::vector<LoopId> region_of_;
  Buckets<BlockId> blocks_;
  ValueMap<BlockId> made_in_;
  ValueMap<std::uint8_t> is_output_;
};

}  // namespace reloop::passes
