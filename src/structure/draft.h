// A plan in the making. Whether a `block` is needed shows only at its end, and try scopes are added later
// still, so a draft's branches name scopes, and get their depths last.
#pragma once

#include "reloop/engine.h"
#include "support/ids.h"
#include "support/table.h"

namespace reloop::structure {

// Lowering names a scope by the place of the step that opens it, so an inner scope is greater than an outer.
enum Scope : std::uint32_t {};

struct DraftStep {
  StepKind kind = StepKind::End;
  bool negate = false;
  bool is_dropped = false;  // a Block that no branch uses, and that has no End
  std::uint32_t id = kNone;
  // The Scope that it opens or branches to. For a table step, a Try and the Code of a block with handlers,
  // its list in Draft::lists. For SetLabelToValue, the bound.
  std::uint32_t operand = 0;
};

struct Draft {
  List<DraftStep> steps;
  List<std::uint32_t> lists;      // lists of scopes, each after its length
  std::uint32_t scope_count = 0;  // every Scope is less than this

  [[nodiscard]] IdSpan<Scope> list_of(const DraftStep& step) const {
    return IdSpan<Scope>({&lists[step.operand] + 1, lists[step.operand]});
  }
};

// Writes the steps and tables of `plan`. `levels` is working memory.
void resolve_depths(const Draft& draft, bool has_results, Table<Scope, std::uint32_t>& levels, Plan& plan);

}  // namespace reloop::structure
