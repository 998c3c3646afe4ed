#include "ir/funnels.h"

#include <algorithm>

namespace reloop::ir {
namespace {

constexpr std::size_t kFanIn = 8;

void add_tree(Body& body, std::vector<EdgeRef> edges) {
  while (edges.size() > kFanIn) {
    std::vector<EdgeRef> onward;
    for (std::size_t i = 0; i < edges.size(); i += kFanIn) {
      onward.push_back({funnel(body, std::span(edges).subspan(i, std::min(kFanIn, edges.size() - i))), 0});
    }
    edges = std::move(onward);
  }
}

}  // namespace

BlockId funnel(Body& body, std::span<const EdgeRef> edges) {
  const BlockId block = body.add_block();
  Edge& first = body.blocks[edges.front().from].edges[edges.front().index];
  Edge onward{first.to};
  // What a handler catches can only be an argument of that handler.
  if (edges.size() == 1 && !body.blocks[edges.front().from].is_handler(edges.front().index)) {
    onward.args = std::move(first.args);
  } else {
    for (const Value param : body.blocks[onward.to].params) onward.args.push_back(body.clone(body, param));
    body.blocks[block].params = onward.args;
  }
  for (const EdgeRef edge : edges) body.blocks[edge.from].edges[edge.index].to = block;
  body.blocks[block].set_goto(std::move(onward));
  return block;
}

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
    add_tree(body, {incoming.begin(), retreating});
    add_tree(body, {retreating, incoming.end()});
  }
  return body.blocks.size() > blocks;
}

}  // namespace reloop::ir
