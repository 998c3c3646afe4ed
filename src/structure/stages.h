// The stages from a client's graph to a layout, with the buffers that they keep between functions.
#pragma once

#include "graph/loops.h"
#include "structure/dead_ends.h"
#include "structure/linear.h"
#include "structure/recorder.h"

namespace reloop::structure {

struct Stages {
  FlowGraph flow;
  graph::Order order;
  DeadEnds dead_ends;
  Layout layout;
  Nesting nesting;
  Dominance dominance;
  // Of an irreducible graph, for its rewriting.
  graph::Dominators dominators;
  graph::LoopForest loops;

  // Throws Failure.
  void lay_out(const Graph& client, const EngineOptions& options, const Recorder& recorder);

  void find_live() { order.compute(flow.graph, flow.entry); }

  // Returns whether the graph is reducible.
  bool find_nesting() { return nesting.compute(flow, order, layout); }
};

}  // namespace reloop::structure
