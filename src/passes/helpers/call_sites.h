// Makes room in a body for code that replaces some of its calls.
#pragma once

#include "passes/helpers/queries.h"

namespace reloop::passes {

struct CallInBlock {
  Value call;
  BlockId block;          // that holds it
  BlockId after = kNone;  // set by cut_at_calls, unless it is a tail call
};

// Removes the calls, which must be listed in the order of the body. Each site's `block` then ends where its
// call stood, and awaits a terminator. What followed is in `after`, whose parameters replace the results.
void cut_at_calls(Editor& edit, std::span<CallInBlock> sites);

// Ends `block` with a new call in the place of the site's: a tail call if that was one, else a plain call and
// a jump to `after`.
void end_with_call(Editor& edit, BlockId block, const CallInBlock& site, ir::Operation call,
                   std::span<const Value> args);

}  // namespace reloop::passes
