#pragma once

#include "ir/opcode.h"

namespace reloop::ir {

// The hints of an indirect call, in the words that its immediates leave free. Each is 1 more than a function
// that the call is likely to reach, or 0.
template <class AnyOperation>
auto likely_callees(AnyOperation& call) {
  return std::span(call.words).subspan(2);
}

}  // namespace reloop::ir
