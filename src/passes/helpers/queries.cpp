#include "passes/helpers/queries.h"

namespace reloop::passes {

void add_uses(const ir::Body& body, const ir::Block& block, ValueMap<std::uint32_t>& uses) {
  ir::for_each_use(body, block, [&](Value value) { ++uses[value]; });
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

Type common_type(const ir::TypeStore& types, const ir::Body& body, std::span<const Value> values) {
  Type common = body[values.front()].type;
  for (const Value value : values) {
    const std::optional<Type> wider = types.common_supertype(common, body[value].type);
    RELOOP_ASSERT(wider.has_value());
    common = wider.value_or(common);
  }
  return common;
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

}  // namespace reloop::passes
