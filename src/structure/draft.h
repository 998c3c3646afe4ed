// A plan in the making. Whether a `block` is needed shows only at its end, so a draft leaves blocks unopened
// until then, and its branches name scopes, not depths.
#pragma once

#include "reloop/engine.h"
#include "support/scratch.h"

namespace reloop::structure {

// A number that no two open scopes share. 0 is for steps without one.
using Scope = std::uint32_t;

// It starts as a Step does, with `opens` in the padding, so that one move copies that part.
struct DraftStep {
  static constexpr std::int8_t kKeepsDepth = 2;

  StepKind kind;
  bool negate;
  bool implicit;
  std::int8_t opens;  // 1 if it opens a scope, -1 if it closes one, 0, or kKeepsDepth
  std::uint32_t id;
  Scope scope;           // what it closes or branches to; with kKeepsDepth, its Step::depth
  std::uint32_t blocks;  // that open just before it
};

// Writes the steps of `plan`, and turns the scopes in its tables into depths. `blocks` is the sum over the
// draft, and `levels` has room for every scope.
void resolve_draft(std::span<const DraftStep> draft, std::size_t blocks, std::uint32_t* levels, Plan& plan);

}  // namespace reloop::structure
