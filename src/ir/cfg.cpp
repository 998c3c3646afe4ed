#include "ir/cfg.h"

namespace reloop::ir {

void Cfg::compute(const Body& body) {
  const std::uint32_t count = size_of(body.blocks);
  graph.first_edge.resize(count + 1);
  for (BlockId id = 0; id < count; ++id)
    graph.first_edge[id + 1] = graph.first_edge[id] + size_of(body.blocks[id].edges);
  graph.targets.resize(graph.first_edge[count]);
  for (BlockId id = 0; id < count; ++id) {
    std::uint32_t number = graph.first_edge[id];
    for (const Edge& edge : body.blocks[id].edges) graph.targets[number++] = edge.to;
  }
  order.compute(graph, 0);
  const auto list_edges = [&](const auto& add) {
    for (const BlockId from : order.nodes()) {
      const auto targets = graph.successors(from);
      for (std::uint32_t index = 0; index < targets.size(); ++index)
        add(targets[index], EdgeRef{from, index});
    }
  };
  if (order.size() == count) {
    incoming.fill(count, graph.targets, list_edges);
  } else {
    incoming.fill(count, list_edges);
  }
}

bool remove_unreachable_blocks(Body& body) {
  Worklist<BlockId> renumbered(body.blocks.size(), kNone);
  Worklist<BlockId> reached{0};
  reached.reserve(body.blocks.size() + 1);
  renumbered[0] = 0;
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (const Edge& edge : body.blocks[reached[i]].edges) {
      if (std::exchange(renumbered[edge.to], 0) == kNone) reached.push_back(edge.to);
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
