// The blocks of a body as seen from their ends, for merge-tails.
#pragma once

#include "passes/pass.h"

namespace reloop::passes {

// A tail's parts have depths: 0 is the terminator, 1 the last instruction, and so on. The operands that the
// blocks have in one position are a column.
class Tails {
 public:
  explicit Tails(ir::Body& body) : body_(body), facts_(body.value_count()) {
    for (BlockId id = 0; id < body.blocks.size(); ++id) {
      const ir::InstList& code = body.blocks[id].code;
      for (std::uint32_t i = 0; i < code.size(); ++i) facts_[code[i]] = {id, size_of(code) - i};
    }
    for (BlockId id = 0; id < body.blocks.size(); ++id) {
      const auto note = [&](Value value, std::uint32_t times = 1) {
        facts_[value].uses += times;
        facts_[value].leaves_block |= facts_[value].block != id;
      };
      for (const Value inst : body.blocks[id].code) visit_in_pairs(body.operands(inst), note);
      ir::for_each_exit_use(body.blocks[id], note);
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

  [[nodiscard]] Value& operand(BlockId id, std::uint32_t depth, std::size_t column) const {
    if (depth > 0) return body_.operands(inst(id, depth))[column];
    ir::Block& block = body_.blocks[id];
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

  ir::Body& body_;
  ValueMap<Fact> facts_;
};

}  // namespace reloop::passes
