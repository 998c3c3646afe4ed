#pragma once

#include "structure/nesting.h"

namespace reloop::structure {

// The dominators of a reducible graph's vertices.
struct DominatorTree {
  graph::Ancestry tree;
  // For each vertex, the nearest common dominator of the sources of the forward edges seen so far.
  Table<Position, Position> immediate;
};

// The linear algorithm: places the vertices of a reducible graph.
void lay_out_by_dominators(const Nesting& nesting, DominatorTree& dominators, Layout& layout);

}  // namespace reloop::structure
