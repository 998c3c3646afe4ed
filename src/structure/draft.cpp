#include "structure/draft.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

namespace reloop::structure {

static_assert(offsetof(DraftStep, id) == offsetof(Step, id) &&
              offsetof(DraftStep, scope) == offsetof(Step, depth));

namespace {

// Copying in runs takes a fifth of the instructions that a vector's own fill does.
void fill_with_blocks(std::vector<Step>& steps, std::size_t count) {
  static constexpr auto kRun = [] {
    std::array<Step, 128> run;
    for (Step& step : run) step.kind = StepKind::Block;
    return run;
  }();
  make_room(steps, count);
  steps.clear();
  while (steps.size() < count)
    steps.insert(steps.end(), kRun.begin(), kRun.begin() + std::min(kRun.size(), count - steps.size()));
}

}  // namespace

// Goes backwards, which meets the end of each scope before the branches to it.
void resolve_draft(std::span<const DraftStep> draft, std::size_t blocks, std::uint32_t* levels, Plan& plan) {
  fill_with_blocks(plan.steps, draft.size() + blocks);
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
