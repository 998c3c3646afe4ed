// Inlines direct calls, callees before their callers, and removes the functions whose last call goes. Copied
// code is not searched again, so recursion unfolds by one level. The work is bounded by a multiple of the
// module's size.
//
// In SSA form a variable that is read before it is assigned is the constant zero, so every copy starts
// afresh.
#include <numeric>

#include "graph/components.h"
#include "ir/block_copier.h"
#include "passes/helpers/call_sites.h"
#include "passes/helpers/cost.h"
#include "passes/helpers/fixed_tables.h"
#include "passes/helpers/functions.h"
#include "passes/helpers/inline_cost.h"
#include "passes/helpers/loop_edit.h"
#include "passes/passes.h"
#include "support/failure.h"

namespace reloop::passes {
namespace {

// Copies `callee` to the place that cut_at_calls has made. At a tail call its returns and tail calls stay.
void splice(const ir::Module& module, Editor& edit, const CallInBlock& site, const ir::Body& callee) {
  const ir::Body& body = edit.body();
  ir::BlockCopier copier(callee);
  copier.start(edit);
  for (std::size_t i = 0; i < callee.blocks[0].params.size(); ++i)
    copier.bind(callee.blocks[0].params[i], body.operands(site.call)[i]);
  std::vector<BlockId> blocks(callee.blocks.size());
  std::iota(blocks.begin(), blocks.end(), 0);
  // Code that has no positions of its own counts as part of the call.
  const ir::Position position = body.position(site.call);
  const BlockId first = size_of(body.blocks);
  edit.at(position != ir::Position::None && callee.has_positions() ? ir::Position::None : position,
          [&] { copier.copy(blocks); });
  edit.set_goto(site.block, {first});
  for (BlockId id = first; !site.handlers.tags.empty() && id < first + blocks.size(); ++id)
    cover_with_handlers(module, edit, id, site);
  for (BlockId id = first; site.after != kNone && id < body.blocks.size(); ++id) {
    const ir::Block& block = body.blocks[id];
    if (block.exit == ir::Exit::Return) edit.set_goto(id, {site.after, 1, block.operands});
    if (block.exit != ir::Exit::TailCall) continue;
    const Value call = block.code.back();
    edit.truncate_code(id, block.code.size() - 1);
    edit.at(body.position(call), [&] {
      end_with_call(edit, id, site, body[call],
                    std::vector(body.operands(call).begin(), body.operands(call).end()));
    });
  }
}

bool has_costly_handlers(const ir::Block& block) {
  constexpr std::size_t kMostRepeated = 32;
  std::size_t size = block.tags.size();
  for (std::uint32_t edge = block.first_handler(); edge < block.edges.size(); ++edge)
    size += block.edges[edge].args.size();
  return size > kMostRepeated;
}

class Inliner {
 public:
  explicit Inliner(const ModuleContext& context)
      : context_(context),
        module_(context.module),
        facts_(module_.functions.size()),
        has_fixed_table_(FixedTables(context).any()) {}

  void run() {
    survey();
    components_ = graph::find_components(calls_);
    find_often_called();
    for (const std::uint32_t function : components_.members.targets) inline_into(function);
    std::vector<std::uint32_t> target(facts_.size());
    for (std::uint32_t function = 0; function < facts_.size(); ++function)
      target[function] = facts_[function].is_gone ? kNone : function;
    redirect_functions(context_, target);
  }

 private:
  // Sizes in instructions and blocks. The second keeps a caller far below the engines' limits on bytes and
  // locals.
  static constexpr std::uint32_t kLargestCopied = 60;
  static constexpr std::uint32_t kLargestCaller = 10'000;
  // Up to this size, a callee in V8's baseline code is about as quick as a call of its optimised code. At
  // twice the size it was up to five times as slow, in a loop of integer arithmetic under Node 20 and 26.
  static constexpr std::uint32_t kLargestInColdCaller = 12;

  static constexpr const char* kNoSmaller = "the module would not shrink";

  struct Facts {
    std::uint32_t size = 0;      // stays 0 for an import
    std::uint32_t calls = 0;     // of it
    bool is_referenced = false;  // by something other than a call
    bool is_gone = false;
    bool recurses = false;  // by direct calls
    bool is_often_called = false;
    bool calls_indirectly = false;
    std::optional<CalleeSummary> summary;
    std::optional<Frame> frame;
  };

  // For a body that is new, or has changed.
  void measure(std::uint32_t function) {
    const ir::Survey& survey = context_.survey(function);
    const auto is_indirect = [](const ir::Mention& one) {
      return ir::info(one.op).immediate == ir::Immediate::Indirect;
    };
    Facts& facts = facts_[function];
    facts.size = survey.size;
    facts.calls_indirectly = std::any_of(survey.mentions.begin(), survey.mentions.end(), is_indirect);
    facts.summary.reset();
    facts.frame.reset();
  }

  void survey() {
    for_each_declared_function_index(
        module_, [this](std::uint32_t function, auto) { facts_[function].is_referenced = true; });
    std::int64_t total = 0;
    for (std::uint32_t function = 0; function < facts_.size(); ++function) {
      measure(calls_.add_node());
      total += facts_[function].size;
      for_each_function_index(context_, function, [this](std::uint32_t callee, bool is_call) {
        if (is_call) {
          calls_.add_edge(callee);
          ++facts_[callee].calls;
        } else {
          facts_[callee].is_referenced = true;
        }
      });
    }
    // An instruction takes about 4 bytes, so at -O2 a run adds 2% to a large module.
    constexpr std::int64_t kFreeBytes = 500;
    bytes_left_ = context_.goal == Goal::Named ? 32 * kFreeBytes + 8 * total : kFreeBytes + total / 12;
    work_left_ = 64 * kLargestCaller + 8 * total;
  }

  // Callers go first. The guess that a call in a loop runs often is left to -O2.
  void find_often_called() {
    const std::span<const std::uint32_t> order = components_.members.targets;
    for (auto next = order.rbegin(); next != order.rend(); ++next) {
      const std::uint32_t function = *next;
      Facts& facts = facts_[function];
      const std::span<const std::uint32_t> callees = calls_.successors(function);
      facts.recurses = std::any_of(callees.begin(), callees.end(), [&](std::uint32_t callee) {
        return components_.of[callee] == components_.of[function];
      });
      facts.is_often_called |= facts.recurses;
      if (context_.goal != Goal::Speed) continue;
      analyses_.reset(context_.body(function));
      for (const ir::Mention& mention : context_.survey(function).mentions) {
        if (!mention.is_direct_call() || facts_[mention.index].is_often_called) continue;
        facts_[mention.index].is_often_called =
            facts.is_often_called || analyses_.loops().loop_of(mention.block) != kNoLoop;
      }
    }
  }

  void inline_into(std::uint32_t function) {
    const ir::Body& body = context_.body(function);
    if (calls_.successors(function).empty() || facts_[function].is_gone) return;
    std::vector<CallInBlock> sites;
    analyses_.reset(body);
    frequencies_.clear();
    copied_frames_ = {};
    growth_ = 0;
    first_bytes_.reset();
    grown_bytes_ = 0;
    for (const ir::Mention& mention : context_.survey(function).mentions) {
      if (!mention.is_direct_call()) continue;
      const std::uint32_t callee = mention.index;
      const CallInBlock site{mention.inst, mention.block};
      const char* obstacle = find_obstacle(function, callee, site);
      if (obstacle == nullptr) sites.push_back(site);
      if (context_.remarks == nullptr) continue;
      const std::string name = quote(module_.function_label(callee));
      context_.remark(function, site.block,
                      obstacle == nullptr ? "inlined " + name : "did not inline " + name + ": " + obstacle);
    }
    if (!sites.empty()) expand(function, sites);
  }

  // The largest callee with other uses that may be worth a copy. At -O2 a larger one is for a closure's sake.
  [[nodiscard]] std::uint32_t largest_shared(const Facts& callee) const {
    if (context_.goal == Goal::Speed)
      return has_fixed_table_ && callee.calls_indirectly ? kLargestCopied * 4 : kLargestCopied;
    return only_shrinks(context_.goal) ? kLargestCopied / 4 : kLargestCaller;
  }

  void summarise(std::uint32_t callee, std::uint32_t caller) {
    const ir::Body& body = context_.body(callee);
    body.prefetch();
    // A copy takes time for every value, listed or not.
    if (callee != caller && body.value_count() > 8 * facts_[callee].size + 64)
      context_.set_body(callee, module_.functions[callee].body.take_compacted());
    facts_[callee].summary.emplace(body, callee_analyses_);
  }

  // Books the copy, if nothing speaks against it. This half turns down most calls, without a look at the
  // caller's code, which is not in the cache.
  const char* find_obstacle(std::uint32_t caller, std::uint32_t index, const CallInBlock& site) {
    Facts& callee = facts_[index];
    if (callee.size == 0) return "it is imported";
    if (!module_.functions[index].may_inline) return "that is forbidden";
    if (module_.functions[index].has_stack) return "its stack slots are not laid out yet";
    const bool is_recursive = components_.of[index] == components_.of[caller];
    const bool can_go = !callee.is_referenced && !is_recursive;
    const bool is_last = can_go && callee.calls == 1;
    if (!is_last && callee.size > largest_shared(callee)) return "it is large, and has other uses";
    // In its caller, a large function gets other locals than the functions that are like it.
    if (context_.goal == Goal::Size && callee.size > kLargestCopied)
      return "it compresses better as a function";
    if (!callee.summary) summarise(index, caller);
    // The copies share what goes with the function.
    const int gone = can_go ? callee.summary->bytes_as_function() / static_cast<int>(callee.calls) : 0;
    const int call_bytes = operation_bytes(ir::Operation::of(Op::Call, index));
    if (only_shrinks(context_.goal) && (is_recursive || callee.summary->least_growth() - call_bytes >= gone))
      return kNoSmaller;
    return find_obstacle_at_site(caller, index, site, gone);
  }

  // `gone` is the copy's share of the bytes that go with the callee.
  const char* find_obstacle_at_site(std::uint32_t caller, std::uint32_t index, const CallInBlock& site,
                                    int gone) {
    const ir::Body& body = context_.body(caller);
    Facts& callee = facts_[index];
    if (has_costly_handlers(body.blocks[site.block]))
      return "each of its calls would repeat handlers with many arguments";
    const int copied = callee.summary->growth(body, site.call);
    if (copied > 0 && facts_[caller].size + growth_ + callee.size > kLargestCaller)
      return "the caller would be too large";

    const int bytes = copied - gone;
    if (only_shrinks(context_.goal) && bytes >= 0) return kNoSmaller;
    if (bytes > bytes_left_ || callee.size > work_left_) return "the budget for growth is spent";
    if (context_.goal != Goal::Named) {
      if (const char* obstacle = judge_speed(caller, site, callee, bytes)) return obstacle;
    }
    if (context_.goal == Goal::Speed && spoils_caller(caller, site, *callee.summary, copied))
      return "V8 would no longer inline the caller";
    if (!try_to_grow_frame(caller, index, site)) return kRecursionNeedsSmallFrame;
    bytes_left_ -= std::max(bytes, 0);
    work_left_ -= callee.size;
    growth_ += callee.size;
    grown_bytes_ += copied;
    --callee.calls;
    return nullptr;
  }

  // V8 counts calls, and so inlines better than a guess can, but it takes no function past a certain size.
  // Only a closure, or an object that may go, is worth taking the caller past that.
  bool spoils_caller(std::uint32_t caller, const CallInBlock& site, const CalleeSummary& callee, int copied) {
    constexpr int kMostBytesThatV8Inlines = 500;
    if (facts_[caller].calls == 0 || facts_[caller].size > kMostBytesThatV8Inlines) return false;
    const ir::Body& body = context_.body(caller);
    if (!first_bytes_) first_bytes_ = CalleeSummary(body, callee_analyses_).bytes_as_function();
    const int room = kMostBytesThatV8Inlines - *first_bytes_ - grown_bytes_;
    return room >= 0 && copied > room && !callee.gets_closure(body, site.call) &&
           !callee.opens_new_object(body, site.call);
  }

  const Frame& frame_of(std::uint32_t callee) {
    std::optional<Frame>& frame = facts_[callee].frame;
    callee_analyses_.reset(context_.body(callee));
    return frame ? *frame : frame.emplace(context_.body(callee), callee_analyses_.cfg());
  }

  bool try_to_grow_frame(std::uint32_t caller, std::uint32_t callee, const CallInBlock& site) {
    FrameBudget& budget = context_.memos[caller].frame;
    // A tail call gives up the caller's frame. In a copy, that frame would stay under the callee's calls.
    const bool is_tail_call = context_.body(caller)[site.call].op == Op::ReturnCall;
    if (is_tail_call && !context_.memos[callee].frame.can_spend(budget.first_bytes())) return false;
    if (!budget.is_limited()) return true;
    Frame grown = copied_frames_;
    grown.cover(frame_of(callee));
    const std::uint32_t unshared = facts_[callee].summary->unshared_frame_bytes();
    if (!budget.try_spend(grown.bytes() - copied_frames_.bytes() + unshared)) return false;
    copied_frames_ = grown;
    return true;
  }

  const char* judge_speed(std::uint32_t caller, const CallInBlock& site, const Facts& callee, int bytes) {
    constexpr int kMostBytesOutsideLoops = 16;
    const ir::Body& body = module_.functions[caller].body;
    if (context_.goal == Goal::Speed && has_fixed_table_ && callee.summary->gets_closure(body, site.call))
      return nullptr;
    const auto is_in_loop = [&] { return analyses_.loops().loop_of(site.block) != kNoLoop; };
    // V8 switches to optimised code only at a call, and this caller may never get a second one.
    if (callee.summary->has_loop() && !facts_[caller].recurses && is_in_loop())
      return "its loop tiers up sooner in a function that is often called";
    // In a copy, `allocations` may remove an object that the call passes, which gains more than that.
    if (callee.size > kLargestInColdCaller && !facts_[caller].is_often_called && is_in_loop() &&
        !(context_.goal == Goal::Speed && callee.summary->opens_new_object(body, site.call)))
      return "its code tiers up sooner in a function that is often called";
    if (bytes <= 0) return nullptr;
    if (callee.size > kLargestCopied) return "it is large, and has other uses";
    if (body.blocks[site.block].exit == ir::Exit::Unreachable) return "a trap follows the call";
    if (!is_in_loop())
      return facts_[caller].recurses || bytes <= kMostBytesOutsideLoops ? nullptr : "the call is in no loop";
    if (frequencies_.empty()) frequencies_ = estimate_block_frequencies(body, analyses_);
    return frequencies_[site.block] > 1 ? nullptr : "the call seldom runs";
  }

  void expand(std::uint32_t function, std::span<CallInBlock> sites) {
    const ir::Body& body = context_.body(function);
    const bool calls_itself = std::any_of(sites.begin(), sites.end(), [&](const CallInBlock& site) {
      return body[site.call].function() == function;
    });
    ir::Body itself = calls_itself ? body : ir::Body();
    if (calls_itself) itself.compact();
    for (const CallInBlock& site : sites) count_calls(body[site.call].function(), 1);
    context_.edit(function, [&](Editor& edit) {
      cut_at_calls(edit, sites);
      for (const CallInBlock& site : sites) {
        const std::uint32_t index = body[site.call].function();
        splice(module_, edit, site, index == function ? itself : context_.body(index));
      }
      edit.remove_unreachable_blocks();  // They follow a call that never returns.
    });
    for (const CallInBlock& site : sites) remove_if_unused(body[site.call].function(), function);
    measure(function);
  }

  void count_calls(std::uint32_t function, int change) {
    for_each_function_index(context_, function, [&](std::uint32_t callee, bool is_call) {
      facts_[callee].calls += is_call ? change : 0;
    });
  }

  void remove_if_unused(std::uint32_t function, std::uint32_t caller) {
    Facts& facts = facts_[function];
    if (facts.calls > 0 || facts.is_referenced || facts.is_gone || function == caller) return;
    facts.is_gone = true;
    count_calls(function, -1);
    context_.set_body(function, {});
  }

  const ModuleContext& context_;
  ir::Module& module_;
  std::vector<Facts> facts_;
  bool has_fixed_table_;
  graph::Digraph calls_;
  graph::Components components_;
  std::int64_t bytes_left_ = 0;
  std::int64_t work_left_ = 0;
  Analyses callee_analyses_;

  // Of the caller at hand.
  Analyses analyses_;
  std::vector<float> frequencies_;  // once they are needed
  Frame copied_frames_;             // the copies run one at a time, and so share their slots
  std::uint32_t growth_ = 0;
  std::optional<int> first_bytes_;  // once they are needed
  int grown_bytes_ = 0;
};

}  // namespace

void inline_calls(const ModuleContext& context) { Inliner(context).run(); }

}  // namespace reloop::passes
