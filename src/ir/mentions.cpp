#include "ir/mentions.h"

#include "support/parallel.h"

namespace reloop::ir {

Mentions find_mentions(const Module& module, unsigned jobs) {
  Mentions mentions(module.functions.size());
  parallel_for(mentions.size(), jobs, [&](std::size_t function) {
    const Body& body = module.functions[function].body;
    std::vector<Value> found;
    for (const Block& block : body.blocks) {
      for (const Value value : block.code) {
        const Immediate kind = info(body[value].op).immediate;
        if (kind >= Immediate::Function && kind <= Immediate::Data && kind != Immediate::Global)
          found.push_back(value);
      }
    }
    mentions[function] = std::move(found);
  });
  return mentions;
}

}  // namespace reloop::ir
