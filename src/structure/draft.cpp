#include "structure/draft.h"

#include <cstddef>
#include <cstring>

namespace reloop::structure {

static_assert(offsetof(DraftStep, id) == offsetof(Step, id) &&
              offsetof(DraftStep, scope) == offsetof(Step, depth));

// Goes backwards, which meets the end of each scope before the branches to it.
void resolve_draft(std::span<const DraftStep> draft, std::size_t blocks, std::uint32_t* levels, Plan& plan) {
  make_room(plan.steps, draft.size() + blocks);
  plan.steps.clear();
  plan.steps.resize(draft.size() + blocks, {StepKind::Block});
  Step* step = plan.steps.data() + plan.steps.size();
  std::uint32_t level = 0;
  for (const DraftStep* line = draft.data() + draft.size(); line-- != draft.data();) {
    const std::int32_t opens = line->opens;  // NOLINT(bugprone-signed-char-misuse): it is a number
    const Scope scope = line->scope;
    const std::size_t opened = line->blocks;
    std::memcpy(static_cast<void*>(--step), line, offsetof(Step, depth));
    if (opens != DraftStep::kKeepsDepth) [[likely]] {
      level -= opens;
      levels[scope & (opens >> 1)] = level;
      step->depth = level - levels[scope];
    } else if (step->depth = scope; line->kind != StepKind::SetLabelToValue) {
      for (Scope& entry : std::span(&plan.tables[scope + 1], plan.tables[scope]))
        entry = level - levels[entry];
    }
    level -= opened;
    step -= opened;
  }
}

}  // namespace reloop::structure
