#include "ir/funnels.h"

#include <algorithm>

namespace reloop::ir {
namespace {

constexpr std::size_t kFanIn = 8;

// An empty block that passes its arguments on to `target`.
BlockId add_forwarder(Body& body, BlockId target) {
  const BlockId block = body.add_block();
  for (std::size_t i = 0; i < body.blocks[target].params.size(); ++i) {
    body.add_param(block, body[body.blocks[target].params[i]].type);
  }
  body.blocks[block].set_goto({target, 1, body.blocks[block].params});
  return block;
}

void add_funnel(Body& body, BlockId target, std::vector<EdgeRef> edges) {
  while (edges.size() > kFanIn) {
    std::vector<EdgeRef> onward;
    for (std::size_t i = 0; i < edges.size(); ++i) {
      if (i % kFanIn == 0) onward.push_back({add_forwarder(body, target), 0});
      body.blocks[edges[i].from].edges[edges[i].index].to = onward.back().from;
    }
    edges = std::move(onward);
  }
}

}  // namespace

bool add_funnels(Body& body, const Cfg& cfg, const Buckets<std::uint32_t>& merged) {
  const BlockId blocks = size_of(body.blocks);
  std::uint64_t arguments = 0;
  for (BlockId block = 0; block < blocks; ++block) {
    arguments += std::uint64_t{cfg.incoming[block].size()} * merged[block].size();
  }
  if (arguments < 500'000 + 16 * (std::uint64_t{body.value_count()} + cfg.graph.targets.size())) return false;

  for (BlockId block = 0; block < blocks; ++block) {
    if (merged[block].size() <= 4 * kFanIn) continue;
    // A funnel that both entered a loop and closed it would be a second entry.
    const auto incoming = cfg.incoming[block];
    const auto retreating = std::find_if(incoming.begin(), incoming.end(),
                                         [&](EdgeRef edge) { return cfg.order.retreats(edge.from, block); });
    add_funnel(body, block, {incoming.begin(), retreating});
    add_funnel(body, block, {retreating, incoming.end()});
  }
  return body.blocks.size() > blocks;
}

}  // namespace reloop::ir
