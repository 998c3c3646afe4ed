#include "ir/survey.h"

namespace reloop::ir {

Survey::Survey(const Body& body) : size(size_of(body.blocks)) {
  Worklist<Mention> found;
  for (BlockId id = 0; id < body.blocks.size(); ++id) {
    const Block& block = body.blocks[id];
    for (const Value inst : block.code) {
      const Op op = body[inst].op;
      is_abstract |= info(op).is_abstract;
      if (!info(op).has_indices) continue;
      has_bulk_write |= op == Op::MemoryCopy || op == Op::MemoryFill;
      body[inst].for_each_reference([&](Reference reference) {
        if (reference.space != Space::Memory) found.push_back({reference, op, inst, id});
      });
    }
    instructions += size_of(block.code);
    size += size_of(block.code) + size_of(block.cases);
    has_switch |= block.exit == Exit::Switch;
    for (std::uint32_t edge = 0; edge < block.edges.size(); ++edge) {
      size += size_of(block.edges[edge].args);
      has_weights |= block.edges[edge].weight != 1 && !block.is_handler(edge);
    }
  }
  mentions.assign(found.begin(), found.end());
}

}  // namespace reloop::ir
