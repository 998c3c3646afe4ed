#pragma once

#include "structure/layout.h"
#include "structure/recorder.h"

namespace reloop::structure {

// The classic algorithm, on a reducible graph.
void lay_out_by_floods(const FlowGraph& flow, graph::Order& order, const Recorder& recorder, Layout& layout);

}  // namespace reloop::structure
