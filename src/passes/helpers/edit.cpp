#include "passes/helpers/edit.h"

namespace reloop::passes {

void add_uses(const ir::Body& body, const ir::Block& block, ValueMap<std::uint32_t>& uses) {
  for (const Value inst : block.code)
    visit_in_pairs(body.operands(inst), [&](Value value, std::uint32_t times) { uses[value] += times; });
  ir::for_each_exit_use(block, [&](Value value) { ++uses[value]; });
}

RELOOP_FLATTEN ValueMap<std::uint32_t> count_uses(const ir::Body& body) {
  ValueMap<std::uint32_t> uses(body.value_count());
  for (const ir::Block& block : body.blocks) add_uses(body, block, uses);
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
  to.operands = std::move(from.operands);
  to.edges = std::move(from.edges);
  to.cases = std::exchange(from.cases, {});
}

std::uint32_t edge_taken(const ir::Block& block, std::uint64_t bits) {
  if (block.exit == ir::Exit::If) return bits != 0 ? 0 : 1;
  const auto found = std::partition_point(block.cases.begin(), block.cases.end(),
                                          [&](const ir::Case& one) { return one.value < bits; });
  return found != block.cases.end() && found->value == bits ? found->edge : size_of(block.edges) - 1;
}

bool Substitution::apply(ir::Body& body) {
  if (empty()) return false;
  by_.resize(std::max(by_.size(), body.value_count()), Value::None);
  bool any_param = false;
  bool any_inst = false;
  for (const Value value : replaced_) {
    resolve(value);  // from here on, one step is enough
    (body[value].op == Op::Param ? any_param : any_inst) = true;
  }
  const auto is_replaced = [this](Value value) { return by_[value] != Value::None; };
  const auto rename = [&](Value& value) { value = is_replaced(value) ? by_[value] : value; };
  if (any_param) remove_params(body, is_replaced);
  for (Value& operand : body.all_operands()) rename(operand);
  for (ir::Block& block : body.blocks) {
    if (any_inst) block.code.erase_if(is_replaced);
    ir::for_each_exit_use(block, rename);
  }
  return true;
}

}  // namespace reloop::passes
