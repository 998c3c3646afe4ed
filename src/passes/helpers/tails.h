// The blocks of a body as seen from their ends, for those who share what they end with.
#pragma once

#include <algorithm>

#include "passes/pass.h"

namespace reloop::passes {

// A tail's parts have depths: 0 is the terminator, 1 the last instruction, and so on. The operands that the
// blocks have in one position are a column.
class Tails {
 public:
  explicit Tails(const ir::Body& body) : body_(body), facts_(body.value_count()) {
    for (BlockId id = 0; id < body.blocks.size(); ++id) {
      const ir::InstList& code = body.blocks[id].code;
      for (std::uint32_t i = 0; i < code.size(); ++i) facts_[code[i]] = {id, size_of(code) - i};
    }
    for (BlockId id = 0; id < body.blocks.size(); ++id) {
      ir::for_each_use(body, body.blocks[id], [&](Value value) {
        ++facts_[value].uses;
        facts_[value].leaves_block |= facts_[value].block != id;
      });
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
    return static_cast<const ir::Operation&>(body_[x]) == body_[y] && same_type(x, y) &&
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
    for (const ir::Edge& edge : body_.blocks[id].edges) count += size_of(edge.args);
    return count;
  }

  [[nodiscard]] Value operand(BlockId id, std::uint32_t depth, std::size_t column) const {
    if (depth > 0) return body_.operands(inst(id, depth))[column];
    const ir::Block& block = body_.blocks[id];
    if (column < block.operands.size()) return block.operands[column];
    const auto [edge, index] = find_argument(id, column);
    return body_[edge].args[index];
  }

  void set_operand(Editor& edit, BlockId id, std::uint32_t depth, std::size_t column, Value value) const {
    if (depth > 0) return edit.set_operand(inst(id, depth), column, value);
    if (column < body_.blocks[id].operands.size()) return edit.set_exit_operand(id, column, value);
    const auto [edge, index] = find_argument(id, column);
    edit.set_argument(edge, index, value);
  }

  // The tail of the first block is about to stand for those of the others.
  void merge_positions(Editor& edit, std::span<const BlockId> blocks, std::uint32_t length) const {
    for (const BlockId id : blocks.subspan(1)) {
      edit.merge_ending_position(blocks[0], body_.blocks[id].position);
      for (std::uint32_t depth = 1; depth <= length; ++depth)
        edit.merge_position(inst(blocks[0], depth), body_.position(inst(id, depth)));
    }
  }

 private:
  // The edge, and the position on it, of a terminator's column that is no operand.
  [[nodiscard]] std::pair<ir::EdgeRef, std::size_t> find_argument(BlockId id, std::size_t column) const {
    ir::EdgeRef edge{id, 0};
    for (column -= body_.blocks[id].operands.size(); column >= body_[edge].args.size(); ++edge.index)
      column -= body_[edge].args.size();
    return {edge, column};
  }

  struct Fact {
    BlockId block = kNone;
    std::uint32_t depth = 0;
    std::uint32_t uses = 0;
    bool leaves_block = false;
  };

  const ir::Body& body_;
  ValueMap<Fact> facts_;
};

}  // namespace reloop::passes
