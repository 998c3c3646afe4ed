// Plans which members of an irreducible loop to copy.
#pragma once

#include "structure/limit_graph.h"

namespace reloop::structure {

// The first instances are the members themselves, and keep every edge from outside the loop.
struct SplitPlan {
  std::vector<Member> members;  // of each instance
  graph::Digraph instances;     // an instance's edges stand for its member's links, in order
  MemberSize copied;
};

// Copies until every cycle has one entry. Nothing, if that takes more than `budget`.
std::optional<SplitPlan> plan_full_split(const LimitGraph& limit, MemberSize budget);

}  // namespace reloop::structure
