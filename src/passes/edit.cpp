#include "passes/edit.h"

namespace reloop::passes {

ValueMap<std::uint32_t> count_uses(const ir::Body& body) {
  ValueMap<std::uint32_t> uses(body.value_count());
  for (const ir::Block& block : body.blocks)
    ir::for_each_use(body, block, [&](Value value) { ++uses[value]; });
  return uses;
}

std::uint32_t count_instructions(const ir::Body& body) {
  std::uint32_t count = 0;
  for (const ir::Block& block : body.blocks) count += size_of(block.code);
  return count;
}

ValueMap<BlockId> find_defining_blocks(const ir::Body& body) {
  ValueMap<BlockId> block_of(body.value_count(), kNone);
  for (BlockId id = 0; id < body.blocks.size(); ++id) {
    for (const Value param : body.blocks[id].params) block_of[param] = id;
    for (const Value inst : body.blocks[id].code) {
      block_of[inst] = id;
      for (std::uint32_t i = body.result_count(inst); i > 1; --i)
        block_of[ir::Body::result(inst, i - 1)] = id;
    }
  }
  return block_of;
}

void move_exit(ir::Block& from, ir::Block& to) {
  to.exit = std::exchange(from.exit, ir::Exit::Unreachable);
  to.operands = std::exchange(from.operands, {});
  to.edges = std::exchange(from.edges, {});
  to.cases = std::exchange(from.cases, {});
}

std::uint32_t edge_taken(const ir::Block& block, std::uint64_t bits) {
  if (block.exit == ir::Exit::If) return bits != 0 ? 0 : 1;
  const auto found = std::partition_point(block.cases.begin(), block.cases.end(),
                                          [&](const ir::Case& one) { return one.value < bits; });
  return found != block.cases.end() && found->value == bits ? found->edge : size_of(block.edges) - 1;
}

bool fold_branch(const ir::Body& body, ir::Block& block) {
  if (block.exit != ir::Exit::If && block.exit != ir::Exit::Switch) return false;
  std::uint32_t taken = 0;
  if (body.is_constant(block.operands[0])) {
    taken = edge_taken(block, body[block.operands[0]].bits());
  } else if (!std::all_of(block.edges.begin() + 1, block.edges.end(),
                          [&](const ir::Edge& edge) { return same_jump(edge, block.edges[0]); })) {
    return false;
  }
  block.set_goto(std::move(block.edges[taken]));
  return true;
}

bool Substitution::apply(ir::Body& body) {
  if (empty()) return false;
  const auto is_replaced = [this](Value value) { return replaces(value); };
  remove_params(body, is_replaced);
  for (ir::Block& block : body.blocks) {
    std::erase_if(block.code, is_replaced);
    ir::for_each_use(body, block, [this](Value& value) { value = resolve(value); });
  }
  return true;
}

}  // namespace reloop::passes
