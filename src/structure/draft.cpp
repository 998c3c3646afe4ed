#include "structure/draft.h"

#include "support/assert.h"

namespace reloop::structure {
namespace {

// A function's last return can be left to the end of its body. But one with results is not valid if its last
// step closes a scope, even though nothing comes out of that.
void finish_function(bool has_results, std::vector<Step>& steps) {
  if (has_results && steps.back().kind == StepKind::End) return steps.push_back({StepKind::Unreachable});
  auto last = steps.rbegin();
  while (last->kind == StepKind::End) ++last;
  last->implicit = last->kind == StepKind::Return;
}

}  // namespace

void resolve_depths(const Draft& draft, bool has_results, Table<Scope, std::uint32_t>& levels, Plan& plan) {
  std::uint32_t level = 0;  // how many scopes are open
  levels.resize(draft.scope_count);
  const auto add_depths = [&](const DraftStep& step) {
    const std::uint32_t start = size_of(plan.tables);
    plan.tables.push_back(draft.list_of(step).size());
    for (const Scope scope : draft.list_of(step)) plan.tables.push_back(level - levels[scope]);
    return start;
  };

  plan.tables.clear();
  plan.steps.clear();
  plan.steps.reserve(draft.steps.size() + 1);
  for (const DraftStep& step : draft.steps) {
    if (step.is_dropped) continue;
    std::uint32_t depth = 0;
    switch (step.kind) {
      case StepKind::Block:
      case StepKind::Loop:
      case StepKind::If:
      case StepKind::IfLabel:
      case StepKind::Landing: levels[Scope{step.operand}] = ++level; break;
      case StepKind::End: --level; break;
      case StepKind::Br:
      case StepKind::BrIf:
      case StepKind::BrIfLabel: depth = level - levels[Scope{step.operand}]; break;
      case StepKind::BrTable:
      case StepKind::BrTableLabel: depth = add_depths(step); break;
      case StepKind::SetLabelToValue: depth = step.operand; break;
      case StepKind::Try:
        depth = add_depths(step);
        ++level;
        break;
      case StepKind::Else:
      case StepKind::Code:
      case StepKind::EdgeCode:
      case StepKind::HandlerCode:
      case StepKind::Return:
      case StepKind::Unreachable:
      case StepKind::SetLabel: break;
    }
    plan.steps.push_back({step.kind, step.negate, false, step.id, depth});
  }
  RELOOP_ASSERT(level == 0);
  finish_function(has_results, plan.steps);
}

}  // namespace reloop::structure
