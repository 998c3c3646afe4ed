// Plans which members of an irreducible loop to copy.
#pragma once

#include "structure/limit_graph.h"

namespace reloop::structure {

// The first instances are the members themselves, and keep every edge from outside the loop.
struct SplitPlan {
  std::vector<Member> members;  // of each instance
  graph::Digraph instances;     // an instance's edges stand for its member's links, in order
  MemberSize copied;
  float least_frequency = 0;

  // Whether `instances` has edges for a link. The others stay as they are.
  [[nodiscard]] bool follows(const Link& link) const {
    return link.from != kNone && (link.from == link.to || link.frequency >= least_frequency);
  }
};

// Copies until every cycle has one entry. Nothing, if that takes more than `budget`.
std::optional<SplitPlan> plan_full_split(const LimitGraph& limit, MemberSize budget);

// Does the same for the cycles of the most frequent links alone, as far down as the budget goes. Each becomes
// a loop of its own, which no longer turns through a dispatcher. Nothing, if none can.
std::optional<SplitPlan> plan_hot_split(const LimitGraph& limit, MemberSize budget);

}  // namespace reloop::structure
