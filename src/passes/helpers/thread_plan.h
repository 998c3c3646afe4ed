// Plans jump threading: which blocks to specialise for which constant.
#pragma once

#include "passes/pass.h"

namespace reloop::passes {

// A copy of a block for the case that its *state* is one constant. The state is the block parameter that a
// branch in it, or soon after it, depends on alone.
struct Specialised {
  BlockId block;
  Value state;
  Value constant;
  std::uint32_t taken = kNone;         // the edge, if the constant decides the block's branch
  std::vector<std::uint32_t> targets;  // for each edge that is left: a specialised block, or kNone
};

struct ThreadPlan {
  std::vector<Specialised> blocks;
  std::vector<std::pair<ir::EdgeRef, std::uint32_t>> entries;  // original edges, and where they now lead
};

// It may turn a select of states into a branch, so that each state has an edge.
ThreadPlan plan_threads(const FunctionContext& context);

// What `value` is when `state` is `constant`, if a few pure instructions make it from that alone; else None.
Value value_in_state(Editor& edit, Value value, Value state, Value constant);

}  // namespace reloop::passes
