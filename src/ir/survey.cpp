#include "ir/survey.h"

namespace reloop::ir {

Survey::Survey(const Body& body) : size(size_of(body.blocks)) {
  struct Place {
    Value inst;
    BlockId block;
  };
  Worklist<Place> found;
  for (BlockId id = 0; id < body.blocks.size(); ++id) {
    const Block& block = body.blocks[id];
    for (const Value inst : block.code) {
      const Immediate kind = info(body[inst].op).immediate;
      found.push_back_if(kind >= Immediate::Function && kind <= Immediate::Data, {inst, id});
    }
    instructions += size_of(block.code);
    size += size_of(block.code) + size_of(block.cases);
    for (const Edge& edge : block.edges) size += size_of(edge.args);
  }
  mentions.reserve(found.size());
  for (const auto [inst, block] : found) mentions.push_back({inst, block, body[inst].op, body[inst].index()});
}

}  // namespace reloop::ir
