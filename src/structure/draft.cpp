#include "structure/draft.h"

#include <algorithm>
#include <array>

#include "support/assert.h"

namespace reloop::structure {
namespace {

struct KindFacts {
  int level_change = 0;        // what it adds to the number of open scopes
  bool depth_is_scope = true;  // and not a table or a bound
};

// Kinds of step follow no pattern that a processor could predict, so a table is much quicker than a `switch`.
constexpr auto kKindFacts = [] {
  std::array<KindFacts, index_of(StepKind::HandlerCode) + 1> facts{};
  for (std::size_t kind = 0; kind < facts.size(); ++kind)
    facts[kind].level_change = opens_scope(static_cast<StepKind>(kind)) ? 1 : 0;
  facts[index_of(StepKind::End)].level_change = -1;
  for (const StepKind kind :
       {StepKind::BrTable, StepKind::BrTableLabel, StepKind::Try, StepKind::SetLabelToValue})
    facts[index_of(kind)].depth_is_scope = false;
  return facts;
}();

// Adds the depths of `targets`, as seen from `level`, to the plan's tables. Returns where they start.
std::uint32_t add_depths(IdSpan<Scope> targets, std::uint32_t level,
                         const Table<Scope, std::uint32_t>& levels, Plan& plan) {
  const std::uint32_t start = size_of(plan.tables);
  plan.tables.push_back(targets.size());
  for (const Scope target : targets) plan.tables.push_back(level - levels[target]);
  return start;
}

// A function's last return can be left to the end of its body. But one with results is not valid if its last
// step closes a scope, even though nothing comes out of that.
void finish_function(bool has_results, std::vector<Step>& steps) {
  if (has_results && steps.back().kind == StepKind::End) return steps.push_back({StepKind::Unreachable});
  auto last = steps.rbegin();
  while (last->kind == StepKind::End) ++last;
  last->implicit = last->kind == StepKind::Return;
}

}  // namespace

void resolve_depths(Draft& draft, bool has_results, Table<Scope, std::uint32_t>& levels, Plan& plan) {
  levels.resize_for_overwrite(draft.next_scope());
  levels[kNoScope] = UINT32_MAX;  // so a step that is no branch keeps its depth of 0
  plan.tables.clear();
  draft.give_steps_to(plan);
  std::uint32_t level = 0;  // how many scopes are open
  Scope scope = kNoScope;   // the one that the step at hand opens, if it opens one
  auto kept = plan.steps.begin();
  for (const Step& drafted : plan.steps) {
    const StepKind kind = drafted.kind;
    const KindFacts facts = kKindFacts[index_of(kind)];
    const int dropped = Draft::is_dropped(drafted) ? 1 : 0;
    level += facts.level_change - dropped;
    scope = Scope{scope + 1};
    levels[scope] = level;

    Step& step = *kept = drafted;
    kept += 1 - dropped;  // The next step overwrites a dropped one.
    if (facts.depth_is_scope) {
      step.depth = level - std::min(level, levels[Scope{step.depth}]);
    } else if (kind != StepKind::SetLabelToValue) {
      // The clauses of a Try count from outside it.
      step.depth = add_depths(draft.table_of(step), kind == StepKind::Try ? level - 1 : level, levels, plan);
    }
  }
  RELOOP_ASSERT(level == 0);
  plan.steps.erase(kept, plan.steps.end());
  finish_function(has_results, plan.steps);
}

}  // namespace reloop::structure
