#include "ir/cfg.h"

namespace reloop::ir {

void Cfg::compute(const Body& body) {
  const std::uint32_t count = size_of(body.blocks);
  graph.first_edge.resize(count + 1);
  for (BlockId id = 0; id < count; ++id)
    graph.first_edge[id + 1] = graph.first_edge[id] + size_of(body.blocks[id].edges);
  graph.targets.resize(graph.first_edge[count]);
  for (BlockId id = 0; id < count; ++id) {
    const std::span<const Edge> edges = body.blocks[id].edges;
    visit_in_pairs(edges, [&](const Edge& edge, std::uint32_t) {
      graph.targets[graph.first_edge[id] + (&edge - edges.data())] = edge.to;
    });
  }
  order.compute(graph, 0);
  // Where every block is reached, the counting needs no loop within a loop.
  bool is_counting = order.size() == count;
  incoming.fill(count, [&](const auto& add) {
    if (std::exchange(is_counting, false)) {
      for (const BlockId to : graph.targets) add(to, EdgeRef{});
      return;
    }
    for (const BlockId from : order.nodes()) {
      const auto targets = graph.successors(from);
      for (std::uint32_t index = 0; index < targets.size(); ++index)
        add(targets[index], EdgeRef{from, index});
    }
  });
}

bool remove_unreachable_blocks(Body& body) {
  Worklist<BlockId> renumbered(body.blocks.size(), kNone);
  Worklist<BlockId> reached{0};
  reached.reserve(body.blocks.size() + 1);
  renumbered[0] = 0;
  for (std::size_t i = 0; i < reached.size(); ++i) {
    visit_in_pairs(std::span<const Edge>(body.blocks[reached[i]].edges),
                   [&](const Edge& edge, std::uint32_t) {
                     reached.push_back_if(std::exchange(renumbered[edge.to], 0) == kNone, edge.to);
                   });
  }
  if (reached.size() == body.blocks.size()) return false;

  BlockId kept = 0;
  for (BlockId block = 0; block < body.blocks.size(); ++block) {
    if (renumbered[block] == kNone) continue;
    if (kept != block) body.blocks[kept] = std::move(body.blocks[block]);
    renumbered[block] = kept++;
  }
  body.blocks.resize(kept);
  for (Block& block : body.blocks) {
    for (Edge& edge : block.edges) edge.to = renumbered[edge.to];
  }
  return true;
}

std::string block_label(const Body& body, BlockId block) {
  const std::uint32_t name = body.blocks[block].name;
  return name == kNone ? std::to_string(block) : body.block_names[name];
}

}  // namespace reloop::ir
