// Makes room in a body for code that replaces some of its calls.
#pragma once

#include "passes/helpers/queries.h"

namespace reloop::passes {

struct CallInBlock {
  Value call;
  BlockId block;             // that holds it
  BlockId after = kNone;     // set by cut_at_calls, unless it is a tail call
  ir::Ending handlers = {};  // set by cut_at_calls: its edges are those that the call had for exceptions
};

// Removes the calls, which must be listed in the order of the body. Each site's `block` then ends where its
// call stood, and awaits a terminator. What followed is in `after`, whose parameters replace the results.
void cut_at_calls(Editor& edit, std::span<CallInBlock> sites);

// Ends `block` with a new call in the place of the site's: a tail call if that was one, else a plain call and
// a jump to `after`.
void end_with_call(Editor& edit, BlockId block, const CallInBlock& site, ir::Operation call,
                   std::span<const Value> args);

// Puts the site's handlers around a block of the code that replaces it, which is cut after each call for
// that. Handlers that the block has already go first. A tail call is left to `end_with_call`.
void cover_with_handlers(const ir::Module& module, Editor& edit, BlockId block, const CallInBlock& site);

}  // namespace reloop::passes
