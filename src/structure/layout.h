// Where each node of a reducible graph goes: the flat table that either algorithm fills, and lowering reads.
//
// A node's children follow it in `order`, each at the end of a `block` that holds the node and the children
// before. A loop header has two kinds: those inside its `loop`, and the loop's exits, which follow that.
#pragma once

#include "graph/loops.h"
#include "structure/flow_graph.h"

namespace reloop::structure {

struct Placement {
  Node parent = kNone;
  bool after_loop = false;  // it follows the loop that `parent` heads
  bool heads_loop = false;
};

struct Layout {
  std::vector<Node> order;  // the live nodes; only edges to a loop's header go against it
  std::vector<Placement> places;
};

// The linear algorithm.
void lay_out_by_dominators(const graph::Order& order, const graph::Dominators& dominators,
                           const graph::LoopForest& loops, std::uint32_t node_count, Layout& layout);

}  // namespace reloop::structure
