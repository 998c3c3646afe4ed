#include "ir/cfg.h"

namespace reloop::ir {

void Cfg::compute(const Body& body) {
  graph.clear();
  for (const Block& block : body.blocks) {
    graph.add_node();
    for (const Edge& edge : block.edges) graph.add_edge(edge.to);
  }
  order.compute(graph, 0);
  incoming.fill(graph.size(), [&](const auto& add) {
    for (const BlockId from : order.nodes()) {
      const auto targets = graph.successors(from);
      for (std::uint32_t index = 0; index < targets.size(); ++index)
        add(targets[index], EdgeRef{from, index});
    }
  });
}

bool remove_unreachable_blocks(Body& body) {
  std::vector<BlockId> renumbered(body.blocks.size(), kNone);
  std::vector<BlockId> reached{0};
  reached.reserve(body.blocks.size());
  renumbered[0] = 0;
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (const Edge& edge : body.blocks[reached[i]].edges) {
      if (renumbered[edge.to] != kNone) continue;
      renumbered[edge.to] = 0;
      reached.push_back(edge.to);
    }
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
