// The stages from a client's graph to a layout, with the buffers that they keep between functions.
#pragma once

#include "structure/layout.h"
#include "structure/recorder.h"

namespace reloop::structure {

struct Stages {
  FlowGraph flow;
  graph::Order order;
  graph::Dominators dominators;
  graph::LoopForest loops;
  Layout layout;

  // Throws Failure.
  void lay_out(const Graph& client, const EngineOptions& options, const Recorder& recorder);

  void find_live() { order.compute(flow.graph, flow.entry); }
  void find_dominators() { dominators.compute(flow.graph, order); }
  void find_loops() { loops.compute(flow.graph, order, dominators); }
};

}  // namespace reloop::structure
