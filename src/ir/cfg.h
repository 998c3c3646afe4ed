// The control-flow graph of a body, for the analyses in graph/. Nodes are block ids.
#pragma once

#include "graph/dominators.h"
#include "ir/body.h"

namespace reloop::ir {

// A snapshot: compute it again after changing edges. It reuses its memory.
struct Cfg {
  graph::Digraph graph;
  graph::Order order;
  Buckets<EdgeRef> incoming;  // for each block, from reachable blocks in reverse postorder

  Cfg() = default;
  explicit Cfg(const Body& body) { compute(body); }
  void compute(const Body& body);

  // A number for an edge, below graph.targets.size().
  [[nodiscard]] std::uint32_t number(EdgeRef edge) const { return graph.first_edge[edge.from] + edge.index; }
};

// Removes the blocks that the entry does not reach; the others keep their order. Returns whether any went.
bool remove_unreachable_blocks(Body& body);

// The block's name in messages and listings: the user's id, or else its number.
std::string block_label(const Body& body, BlockId block);

}  // namespace reloop::ir
