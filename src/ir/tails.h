// The blocks of a body as seen from their ends, for those who share what they end with.
#pragma once

#include <algorithm>

#include "ir/body.h"

namespace reloop::ir {

// A tail's parts have depths: 0 is the terminator, 1 the last instruction, and so on. The operands that the
// blocks have in one position are a column.
class Tails {
 public:
  explicit Tails(Body& body) : body_(body), facts_(body.value_count()) {
    for (BlockId id = 0; id < body.blocks.size(); ++id) {
      const InstList& code = body.blocks[id].code;
      for (std::uint32_t i = 0; i < code.size(); ++i) facts_[code[i]] = {id, size_of(code) - i};
    }
    for (BlockId id = 0; id < body.blocks.size(); ++id) {
      const auto note = [&](Value value, std::uint32_t times = 1) {
        facts_[value].uses += times;
        facts_[value].leaves_block |= facts_[value].block != id;
      };
      for (const Value inst : body.blocks[id].code) visit_in_pairs(body.operands(inst), note);
      for_each_exit_use(body.blocks[id], note);
    }
  }

  [[nodiscard]] Value inst(BlockId id, std::uint32_t depth) const {
    return body_.blocks[id].code.end()[-static_cast<std::ptrdiff_t>(depth)];
  }

  // Whether the block has an instruction at this depth that may move.
  [[nodiscard]] bool reaches(BlockId id, std::uint32_t depth) const {
    return depth <= body_.blocks[id].code.size() && !facts_[inst(id, depth)].leaves_block &&
           body_.result_count(inst(id, depth)) <= 1;
  }

  // Whether two blocks that reach this depth do the same there, to operands of the same types.
  [[nodiscard]] bool agree(BlockId a, BlockId b, std::uint32_t depth) const {
    const Value x = inst(a, depth);
    const Value y = inst(b, depth);
    const auto same_type = [&](Value p, Value q) { return body_[p].type == body_[q].type; };
    return static_cast<const Operation&>(body_[x]) == body_[y] &&
           std::equal(body_.operands(x).begin(), body_.operands(x).end(), body_.operands(y).begin(),
                      same_type);
  }

  // The depth of the instruction that makes `value`, or kNone if it is not in this block.
  [[nodiscard]] std::uint32_t depth_in(BlockId id, Value value) const {
    return facts_[value].block == id ? facts_[value].depth : kNone;
  }
  [[nodiscard]] bool is_stacked(BlockId id, Value value) const {
    return facts_[value].block == id && facts_[value].uses == 1;
  }

  [[nodiscard]] std::uint32_t column_count(BlockId id, std::uint32_t depth) const {
    if (depth > 0) return body_[inst(id, depth)].operand_count;
    std::uint32_t count = size_of(body_.blocks[id].operands);
    for (const Edge& edge : body_.blocks[id].edges) count += size_of(edge.args);
    return count;
  }

  [[nodiscard]] Value& operand(BlockId id, std::uint32_t depth, std::size_t column) const {
    if (depth > 0) return body_.operands(inst(id, depth))[column];
    Block& block = body_.blocks[id];
    if (column < block.operands.size()) return block.operands[column];
    column -= block.operands.size();
    const std::size_t first = block.edges[0].args.size();
    return column < first ? block.edges[0].args[column] : block.edges[1].args[column - first];
  }

 private:
  struct Fact {
    BlockId block = kNone;
    std::uint32_t depth = 0;
    std::uint32_t uses = 0;
    bool leaves_block = false;
  };

  Body& body_;
  ValueMap<Fact> facts_;
};

}  // namespace reloop::ir
