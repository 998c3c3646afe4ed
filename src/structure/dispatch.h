// A *dispatcher* gives a loop with several entries a single one: it branches on the label variable, which the
// edges that lead to it set.
#pragma once

#include <map>

#include "structure/limit_graph.h"
#include "structure/recorder.h"

namespace reloop::structure {

// An order of the members, and the links that must go through the dispatcher with it.
struct DispatchPlan {
  std::vector<std::uint32_t> labels;  // for each member; kNone if no such link leads to it
  std::vector<Member> entries;        // by label
  std::vector<std::uint32_t> routed;  // in LimitGraph::links
};

DispatchPlan plan_dispatch(const LimitGraph& limit);

// Roughly, what a dispatcher and its labels would add.
std::uint64_t estimate_dispatch_bytes(const LimitGraph& limit);

// Sends links to a dispatcher, with their labels.
class Router {
 public:
  Router(FlowGraph& flow, Node dispatcher) : flow_(flow), dispatcher_(dispatcher) {}
  void route(const Link& link, std::uint32_t label);

 private:
  FlowGraph& flow_;
  Node dispatcher_;
  std::map<std::pair<std::uint32_t, bool>, Node> pads_;
};

// Adds the dispatcher, which becomes the loop's one header.
void add_dispatcher(FlowGraph& flow, const LimitGraph& limit, const DispatchPlan& plan,
                    const Recorder& recorder);

}  // namespace reloop::structure
