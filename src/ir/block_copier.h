// Copies blocks within a body or into another one.
#pragma once

#include "ir/editor.h"

namespace reloop::ir {

class BlockCopier {
 public:
  // It can copy the blocks and values that `source` has now.
  explicit BlockCopier(const Body& source)
      : source_(source), values_(source.value_count(), Value::None), blocks_(source.blocks.size(), kNone) {}

  // Forgets the last copy, and the bindings made for it.
  void start(Editor& target);
  // The copy is to read `to` for `from`. A parameter that is bound is left out. A copy into another body
  // needs a binding for every value from outside but constants.
  void bind(Value from, Value to);
  // Appends the blocks to the target in this order, and returns the first. An edge to any other leads to
  // kNone.
  BlockId copy(std::span<const BlockId> blocks);

  // What stands for a value, an instruction without results, or a block in the copy.
  Value operator[](Value value) const;
  BlockId operator[](BlockId block) const { return blocks_[block]; }

 private:
  Value clone(Value value);

  const Body& source_;
  Editor* target_ = nullptr;
  ValueMap<Value> values_;
  std::vector<BlockId> blocks_;
  Worklist<Value> bound_;
  std::vector<BlockId> copied_;
};

}  // namespace reloop::ir
