// Works in rounds. A round splits the loops that it can, except those inside something that it has just
// copied, and the last one gives dispatchers to the rest. Each further round means that something has doubled
// again, so there are few.
#include "structure/irreducible.h"

#include <algorithm>
#include <string>

#include "structure/label_tables.h"
#include "structure/split.h"
#include "support/failure.h"

namespace reloop::structure {
namespace {

class Rewriter {
 public:
  Rewriter(Stages& stages, const EngineOptions& options, const Recorder& recorder)
      : stages_(stages),
        flow_(stages.flow),
        options_(options),
        recorder_(recorder),
        allowance_(share_of_cost(flow_, stages.order, options.growth_budget)) {}

  void run() {
    constexpr int kAutoRounds = 4;
    int round = 0;
    do {
      LimitGraphs limits(flow_, stages_.order);
      const bool weighs_copies = options_.growth_budget > 0;
      if (weighs_copies) limits.estimate_frequencies(false);
      const bool may_split = options_.irreducible == Irreducible::Split ||
                             (options_.irreducible == Irreducible::Auto && round++ < kAutoRounds);
      if (!may_split || !split_loops(limits)) {
        if (!weighs_copies) limits.estimate_frequencies(true);
        dispatch_loops(limits);
      }
      find_live_blocks(stages_);
    } while (!find_loops(stages_));
  }

 private:
  void dispatch_loops(const LimitGraphs& limits) {
    EntryTables tables(flow_);
    for (const graph::LoopId loop : limits.loops()) {
      const LimitGraph limit = limits.of(loop);
      const DispatchPlan plan = plan_dispatch(limit);
      if (!tables.adopt(limits.dominator_of(limit), limit, plan))
        add_dispatcher(flow_, limit, plan, recorder_);
    }
    tables.apply(recorder_);
  }

  bool split_loops(LimitGraphs& limits) {
    const std::uint32_t originals = flow_.nodes().size();
    Splitter splitter(flow_, limits);
    for (const graph::LoopId loop : limits.loops()) {
      if (splitter.was_copied(limits.first_header(loop))) continue;
      const LimitGraph limit = limits.of(loop);
      const std::optional<SplitPlan> plan =
          options_.irreducible == Irreducible::Split ? insist(limit) : weigh(limit);
      if (plan) splitter.apply(limit, *plan);
    }
    const IdRange<Node> copies(originals, flow_.nodes().size());
    if (copies.empty()) return false;
    recorder_.event(EventKind::SplitLoop, kNoNode, copies);
    return true;
  }

  [[nodiscard]] std::uint32_t copies_left() const {
    return options_.max_copied_blocks - std::min(flow_.copied_blocks, options_.max_copied_blocks);
  }

  std::optional<SplitPlan> insist(const LimitGraph& limit) {
    // Edges count through the cost, or copies of large switches would fill the memory first.
    constexpr std::uint64_t kCostPerBlock = 64;
    const std::uint64_t most = kCostPerBlock * options_.max_copied_blocks;
    if (std::optional<SplitPlan> plan =
            plan_full_split(limit, {most - std::min(spent_, most), copies_left()})) {
      spent_ += plan->copied.cost;
      return plan;
    }
    const BlockId block = flow_[limit.headers[0]].block;
    throw Failure(Error{.cause = "splitting this irreducible loop passes the budget of " +
                                 std::to_string(options_.max_copied_blocks) +
                                 " copied blocks; use the auto or dispatch strategy, or raise the limit "
                                 "(--max-copied-blocks)",
                        .block = block == kNone ? std::nullopt : std::optional(std::to_string(block))});
  }

  // Copies that are no larger than the dispatcher are free; the rest come out of the allowance.
  std::optional<SplitPlan> weigh(const LimitGraph& limit) {
    const std::uint64_t free = estimate_dispatch_bytes(limit);
    std::optional<SplitPlan> plan = plan_full_split(limit, {free + allowance_, copies_left()});
    if (plan) {
      allowance_ -= plan->copied.cost - std::min(plan->copied.cost, free);
    } else if (allowance_ != 0) {
      plan = plan_hot_split(limit, {allowance_, copies_left()});
      if (plan) allowance_ -= plan->copied.cost;
    }
    return plan;
  }

  Stages& stages_;
  FlowGraph& flow_;
  const EngineOptions& options_;
  const Recorder& recorder_;
  std::uint64_t allowance_;
  std::uint64_t spent_ = 0;
};

}  // namespace

void make_reducible(Stages& stages, const EngineOptions& options, const Recorder& recorder) {
  Rewriter(stages, options, recorder).run();
}

}  // namespace reloop::structure
