#include "ir/survey.h"

namespace reloop::ir {

Survey::Survey(const Body& body) : size(size_of(body.blocks)) {
  Worklist<Mention> found;
  for (BlockId id = 0; id < body.blocks.size(); ++id) {
    const Block& block = body.blocks[id];
    for (const Value inst : block.code) {
      const Op op = body[inst].op;
      is_abstract |= ir::is_abstract(op);
      if (info(op).immediate == Immediate::None || has_memarg(op)) continue;
      body[inst].for_each_reference([&](Reference reference) {
        if (reference.space != Space::Memory) found.push_back({reference, op, inst, id});
      });
    }
    instructions += size_of(block.code);
    size += size_of(block.code) + size_of(block.cases);
    for (const Edge& edge : block.edges) size += size_of(edge.args);
  }
  mentions.assign(found.begin(), found.end());
}

}  // namespace reloop::ir
