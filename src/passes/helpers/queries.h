// Questions about a body that many passes share. Each is linear in the size of the body.
#pragma once

#include <algorithm>
#include <utility>

#include "passes/helpers/hash.h"
#include "passes/pass.h"

namespace reloop::passes {

// How often each value is read.
ValueMap<std::uint32_t> count_uses(const ir::Body& body);
// Adds the reads of one block.
void add_uses(const ir::Body& body, const ir::Block& block, ValueMap<std::uint32_t>& uses);

std::uint32_t count_instructions(const ir::Body& body);

// The block of each parameter, instruction and further result; kNone for constants and dropped values.
ValueMap<BlockId> find_defining_blocks(const ir::Body& body);

// The least type that all these values have. Something must take each of them already.
Type common_type(const ir::TypeStore& types, const ir::Body& body, std::span<const Value> values);

// Whether it makes no difference which of two edges of one block is taken.
inline bool same_jump(const ir::Edge& a, const ir::Edge& b) { return a.to == b.to && a.args == b.args; }

inline Hash hash_of(const ir::Edge& edge) {
  Hash hash;
  hash.add(edge.to);
  for (const Value arg : edge.args) hash.add(index_of(arg));
  return hash;
}

// The one edge that an If or a Switch is left with if its operand is a constant, or if all its edges do the
// same. Null for any other block.
inline const ir::Edge* decided_edge(const ir::Body& body, const ir::Block& block) {
  if (!block.is_conditional()) return nullptr;
  const ir::Inst& operand = body[block.operands[0]];
  if (ir::is_constant(operand.op)) return &block.edges[block.edge_taken(operand.bits())];
  const auto is_like_first = [&](const ir::Edge& edge) { return same_jump(edge, block.edges[0]); };
  return std::all_of(block.edges.begin() + 1, block.edges.end(), is_like_first) ? block.edges.data()
                                                                                : nullptr;
}

}  // namespace reloop::passes
