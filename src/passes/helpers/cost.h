// What the passes assume about the size of the code that an SSA body becomes, in bytes.
//
// A constant is made again at each use. A value with one use, in its own block, stays on the stack for free.
// Any other value is kept in a local.
#pragma once

#include "passes/pass.h"

namespace reloop::passes {

inline constexpr int kLocalBytes = 2;   // a local.get, local.set or local.tee
inline constexpr int kBranchBytes = 2;  // a br or br_if
inline constexpr int kScopeBytes = 3;   // a block, loop or if, with its end

int signed_leb_bytes(std::int64_t value);
int unsigned_leb_bytes(std::uint64_t value);

// The opcode and its immediates.
int operation_bytes(const ir::Operation& operation);

// What pushes a constant, or a value that is in a local.
inline int push_bytes(const ir::Body& body, Value value) {
  return body.is_constant(value) ? operation_bytes(body[value]) : kLocalBytes;
}

}  // namespace reloop::passes
