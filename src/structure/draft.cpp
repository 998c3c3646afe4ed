#include "structure/draft.h"

#include <algorithm>
#include <array>

namespace reloop::structure {

namespace {

// Copying is several times as quick as filling with a struct of this size.
void fill_with_blocks(std::vector<Step>& steps, std::size_t count) {
  static constexpr auto kBlocks = [] {
    std::array<Step, 128> blocks;
    for (Step& step : blocks) step.kind = StepKind::Block;
    return blocks;
  }();
  make_room(steps, count);
  steps.resize(count);
  for (std::size_t first = 0; first < count; first += kBlocks.size())
    std::copy_n(kBlocks.begin(), std::min(count - first, kBlocks.size()), steps.data() + first);
}

}  // namespace

// Goes backwards, which meets the end of each scope before the branches to it.
void resolve_draft(std::span<const DraftStep> draft, std::size_t blocks, std::uint32_t* levels, Plan& plan) {
  fill_with_blocks(plan.steps, draft.size() + blocks);
  Step* step = plan.steps.data() + plan.steps.size();
  std::uint32_t level = 0;
  for (const DraftStep* line = draft.data() + draft.size(); line-- != draft.data();) {
    const auto [kind, negate, opens, id, scope, opened] = *line;
    --step;
    step->kind = kind;
    step->negate = negate;
    step->id = id;
    if (opens != DraftStep::kKeepsDepth) [[likely]] {
      level -= opens;
      levels[scope & (opens >> 1)] = level;
      step->depth = level - levels[scope];
    } else if (step->depth = scope; kind != StepKind::SetLabelToValue) {
      for (Scope& entry : std::span(&plan.tables[scope + 1], plan.tables[scope]))
        entry = level - levels[entry];
    }
    level -= opened;
    step -= opened;
  }
}

}  // namespace reloop::structure
