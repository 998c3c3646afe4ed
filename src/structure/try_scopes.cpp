// One try_table for each block would be right, but large. So neighbouring *items* that want the same chain of
// clauses share one, and form a *region*. An item is the code of a block that may throw, or a whole scope
// with such code in it.
//
//   block L              block L
//     a  (handler L)       try_table L
//     loop                   a
//       b  (handler L)       loop  b  end
//     end                  end
//     c  (no handler)      c
//
// An inner try_table can add clauses, but nothing can opt out of an outer one. So a region may grow over an
// item only if the region's chain is a tail of the item's, or if the item's chain is closed. O(E log E).
#include "structure/try_scopes.h"

#include <optional>

#include "structure/chains.h"
#include "support/assert.h"

namespace reloop::structure {
namespace {

// The chain that some code would like to have around it; nothing if any will do and none helps. A chain that
// is not closed is also a limit: only its tails may stand around that code.
using Wish = std::optional<Chain>;

// The steps from `first` to `last`, which have the same scopes around them.
struct TryRegion {
  Chain chain = kNoClauses;
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  // False while it is a single scope, which does as well with a Try further in.
  bool is_worthwhile = true;
};

class RegionFinder {
 public:
  RegionFinder(const FlowGraph& flow, const Draft& draft, Chains& chains)
      : flow_(flow), draft_(draft), chains_(chains), regions_(draft.steps().size()) {}

  // Returns, for each step, the region that starts there. Where none does, its chain has no clauses.
  List<TryRegion> run() {
    frames_.push_back({});
    for (std::uint32_t at = 0; at < draft_.steps().size(); ++at) visit(at);
    finish_regions_from(0);
    return std::move(regions_);
  }

 private:
  // An open scope, or the function's body.
  struct Frame {
    std::uint32_t opening = 0;        // its first step
    std::uint32_t first_growing = 0;  // its part of growing_ starts here
    Wish wish;                        // of its items so far, in the current arm
    Wish first_arm;                   // of an `if`, once its Else has come
  };

  // A region that later items of its scope may still join.
  struct Growing {
    TryRegion region;
    std::uint32_t shadowed;  // what place_of_ held for its chain before
  };

  void visit(std::uint32_t at) {
    const Step& step = draft_.steps()[at];
    const StepKind kind = step.kind;
    if (Draft::is_dropped(step)) return;
    if (kind == StepKind::Code) {
      visit_code(at);
    } else if (opens_scope(kind)) {
      frames_.push_back({at, size_of(growing_)});
    } else if (kind == StepKind::Else) {
      finish_regions_from(frames_.back().first_growing);
      frames_.back().first_arm = std::exchange(frames_.back().wish, std::nullopt);
    } else if (kind == StepKind::End) {
      end_scope(at);
    }
  }

  void visit_code(std::uint32_t at) {
    const Step& code = draft_.steps()[at];
    const FlowNode& block = flow_[Node{code.id}];
    if (block.handler_count == 0) {
      if (flow_.client().blocks()[code.id].may_throw) add_item({kNoClauses, at, at});
      return;
    }
    // A client emits nothing for the Unreachable of code that leaves by itself, so no End may part the two.
    const std::uint32_t last = block.terminator == Terminator::Unreachable ? at + 1 : at;
    add_item({chains_.add(flow_, draft_, code), at, last});
  }

  // The scope becomes an item of the one around it.
  void end_scope(std::uint32_t at) {
    const Frame frame = frames_.pop_back();
    finish_regions_from(frame.first_growing);
    const Wish wish = outside_of(scope_opened_at(frame.opening), combine(frame.first_arm, frame.wish));
    const bool serves_both_arms = wish == frame.first_arm && wish == frame.wish;
    // A landing's payload is on the stack until its HandlerCode, so no End may part the two.
    const std::uint32_t last = draft_.steps()[frame.opening].kind == StepKind::Landing ? at + 1 : at;
    if (wish) add_item({*wish, frame.opening, last, serves_both_arms});
  }

  // What is left of a wish without the clauses that branch to `scope`, or that come before such a clause.
  [[nodiscard]] Wish outside_of(Scope scope, Wish wish) const {
    if (!wish) return wish;
    Chain chain = *wish;
    while (chain != kNoClauses && chains_.innermost_target(chain) >= scope) chain = chains_.rest(chain);
    if (chain == kNoClauses && chains_.is_closed(*wish)) return std::nullopt;
    return chain;
  }

  // The wish of two items together.
  [[nodiscard]] Wish combine(Wish a, Wish b) const {
    if (!a || !b) return a ? a : b;
    if (chains_.is_closed(*a) != chains_.is_closed(*b)) return chains_.is_closed(*a) ? b : a;
    const Chain tail = chains_.common_tail(*a, *b);
    if (tail != kNoClauses || !chains_.is_closed(*a)) return tail;
    // Either may stand around both. The one that leads further out can join more items.
    return chains_.innermost_target(*a) <= chains_.innermost_target(*b) ? a : b;
  }

  void add_item(const TryRegion& item) {
    Frame& frame = frames_.back();
    frame.wish = combine(frame.wish, item.chain);
    // A scope's part of the stack holds open chains, each a tail of the next, and then closed ones. So the
    // regions that cannot grow over this item are all at the top.
    while (!chains_.is_closed(item.chain) && growing_.size() > frame.first_growing &&
           !chains_.is_tail(growing_.back().region.chain, item.chain)) {
      finish_regions_from(size_of(growing_) - 1);
    }
    if (item.chain == kNoClauses) return;

    place_of_.resize(chains_.count(), kNone);
    const std::uint32_t place = place_of_[item.chain];
    if (place != kNone && place >= frame.first_growing) {
      finish_regions_from(place + 1);
      growing_.back().region.last = item.last;
      growing_.back().region.is_worthwhile = true;
    } else {
      place_of_[item.chain] = size_of(growing_);
      growing_.push_back({item, place});
    }
  }

  void finish_regions_from(std::uint32_t place) {
    while (growing_.size() > place) {
      const auto [region, shadowed] = growing_.pop_back();
      place_of_[region.chain] = shadowed;
      // A Try names its clauses by a block that has them.
      if (region.is_worthwhile && chains_.block_with(region.chain) != kNone) regions_[region.first] = region;
    }
  }

  const FlowGraph& flow_;
  const Draft& draft_;
  Chains& chains_;
  List<TryRegion> regions_;
  List<Frame> frames_;
  List<Growing> growing_;
  Table<Chain, std::uint32_t> place_of_;  // the chain's last place in growing_, or kNone
};

// Copies a draft, with a Try around each region.
class TryInserter {
 public:
  TryInserter(const Graph& graph, const Draft& draft, const Chains& chains)
      : graph_(graph), draft_(draft), chains_(chains), moved_to_(draft.next_scope()) {}

  Draft run(const List<TryRegion>& regions) {
    List<TryRegion> open{{kNoClauses, 0, kNone}};
    for (std::uint32_t at = 0; at < draft_.steps().size(); ++at) {
      if (Draft::is_dropped(draft_.steps()[at])) continue;
      const TryRegion& region = regions[at];
      if (region.chain != kNoClauses && region.chain != open.back().chain) {
        open_try(region.chain, open.back().chain);
        open.push_back(region);
      }
      if (needs_unreachable_before(at)) result_.add(StepKind::Unreachable);
      moved_to_[scope_opened_at(at)] = result_.next_scope();
      copy_step(draft_.steps()[at]);
      for (; open.back().last == at; open.pop_back()) result_.add(StepKind::End);
    }
    return std::move(result_);
  }

 private:
  // Opens a Try that turns the chain `around` into `chain`. It leaves out the clauses that are there already.
  void open_try(Chain chain, Chain around) {
    const bool extends = chains_.is_tail(around, chain);
    RELOOP_ASSERT(extends || chains_.is_closed(chain));
    const Chain end = extends ? around : kNoClauses;
    result_.add(StepKind::Try, chains_.block_with(chain));
    result_.start_table(chains_.length(chain) - chains_.length(end));
    for (; chain != end; chain = chains_.rest(chain))
      result_.add_to_table(moved_to_[chains_.first_target(chain)]);
  }

  // Validation takes the end of every scope to be reachable. So where one comes just before the End of a
  // landing, it would miss the payload.
  [[nodiscard]] bool needs_unreachable_before(std::uint32_t at) const {
    if (at + 1 == draft_.steps().size()) return false;
    const Step& after = draft_.steps()[at + 1];
    return after.kind == StepKind::HandlerCode && graph_.handlers()[after.id].has_payload &&
           result_.steps().back().kind == StepKind::End;
  }

  void copy_step(const Step& step) {
    Step& copy = result_.add(step.kind, step.id);
    copy.negate = step.negate;
    if (step.kind == StepKind::Br || step.kind == StepKind::BrIf || step.kind == StepKind::BrIfLabel) {
      copy.depth = moved_to_[Scope{step.depth}];
    } else if (step.kind == StepKind::BrTable || step.kind == StepKind::BrTableLabel) {
      result_.start_table(draft_.table_of(step).size());
      for (const Scope target : draft_.table_of(step)) result_.add_to_table(moved_to_[target]);
    } else if (step.kind == StepKind::SetLabelToValue) {
      copy.depth = step.depth;
    }
  }

  const Graph& graph_;
  const Draft& draft_;
  const Chains& chains_;
  Table<Scope, Scope> moved_to_;
  Draft result_;
};

}  // namespace

Draft add_try_scopes(const FlowGraph& flow, const Draft& draft) {
  Chains chains;
  const List<TryRegion> regions = RegionFinder(flow, draft, chains).run();
  return TryInserter(flow.client(), draft, chains).run(regions);
}

}  // namespace reloop::structure
