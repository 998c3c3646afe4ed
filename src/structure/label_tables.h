// A switch whose table the client has described can be a dispatcher itself: its value becomes the label, and
// its table moves to a node of its own, which others can branch to as well. A jump then takes one br_table,
// not two.
#pragma once

#include <map>

#include "structure/dispatch.h"

namespace reloop::structure {

// Collects the loops that are entered through one switch, such as a coroutine's, which can dispatch for them.
class EntryTables {
 public:
  explicit EntryTables(FlowGraph& flow) : flow_(flow) {}

  // `entry` dominates the loop. Returns false if it is no such switch, so that the loop needs a dispatcher of
  // its own.
  bool adopt(Node entry, const LimitGraph& limit, const DispatchPlan& plan);

  // Rewrites the graph. Call it after adding all other dispatchers.
  void apply(const Recorder& recorder);

 private:
  struct Route {
    Link link;
    Node header;
  };

  Node add_table(Node entry, std::span<const Route> routes, const Recorder& recorder);

  FlowGraph& flow_;
  std::map<Node, std::vector<Route>> routes_;  // for each switch, the retreating edges that it is to serve
};

}  // namespace reloop::structure
