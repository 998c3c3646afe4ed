// Turns calls through a fixed table into direct calls: outright if the slot is constant, and otherwise behind
// tests of the slot. The indirect call stays as the last resort, and with it the traps for a null entry, a
// wrong type and a slot out of range.
#include "passes/helpers/call_sites.h"
#include "passes/helpers/fixed_tables.h"
#include "passes/helpers/loop_edit.h"
#include "passes/passes.h"
#include "support/failure.h"

namespace reloop::passes {
namespace {

class Promoter {
 public:
  Promoter(const ModuleContext& context, const FixedTables& tables) : context_(context), tables_(tables) {
    // A guard takes about 20 bytes, so at -O2 they add 2% at most to a large module.
    constexpr std::size_t kFreeGuards = 8;
    constexpr std::size_t kInstructionsPerGuard = 300;
    std::size_t instructions = 0;
    for (std::uint32_t function = 0; function < context.module.functions.size(); ++function)
      instructions += context.survey(function).instructions;
    guards_left_ = kFreeGuards + instructions / (context.goal == Goal::Named ? 4 : kInstructionsPerGuard);
  }

  void promote_in(std::uint32_t function, Editor& edit) {
    const ir::Body& body = edit.body();
    std::vector<CallInBlock> sites;
    std::vector<std::vector<TableEntry>> guards;
    frequencies_.clear();
    for (const ir::Mention& mention : context_.survey(function).mentions) {
      if (ir::info(mention.op).family != ir::Family::Call || mention.space != ir::Space::Table) continue;
      const CallInBlock site{mention.inst, mention.block};
      std::vector<TableEntry> targets;
      const char* outcome = choose_targets(body, site, targets);
      report(function, site.block, outcome, targets);
      if (targets.empty()) continue;
      if (body.is_constant(body.operands(site.call).back())) {
        make_direct(edit, site.call, targets[0].function);
      } else {
        sites.push_back(site);
        guards.push_back(std::move(targets));
      }
    }
    cut_at_calls(edit, sites);
    for (std::size_t i = 0; i < sites.size(); ++i)
      edit.at(edit.body().position(sites[i].call), [&] { add_guards(edit, sites[i], guards[i]); });
  }

 private:
  // Returns the start of the remark.
  const char* choose_targets(const ir::Body& body, const CallInBlock& site,
                             std::vector<TableEntry>& targets) {
    const ir::Operation& call = body[site.call];
    const Value slot = body.operands(site.call).back();
    if (!tables_.is_fixed(call.table())) return "not promoted: the table may change";
    if (body.is_constant(slot)) {
      const std::optional<TableEntry> entry =
          tables_.at_slot(call, static_cast<std::uint32_t>(body[slot].bits()));
      if (entry) targets.push_back(*entry);
      return entry ? "now a direct call of" : "not promoted: the call traps";
    }
    if (only_shrinks(context_.goal)) return "not promoted: a guard would grow the code";
    if (call.is_last_resort()) return "not promoted: it is the last resort of guarded calls";
    std::vector<TableEntry> found;
    for (const std::uint32_t function : call.likely_callees()) {
      const std::vector<TableEntry> first = tables_.from_function(call, function, 1);
      if (!first.empty() && first[0].function == function) found.push_back(first[0]);
    }
    if (found.empty()) {
      const std::size_t most = context_.goal == Goal::Named ? 4 : 2;
      found = tables_.from_function(call, 0, most + 1);
      if (found.empty()) return "not promoted: the call traps";
      if (found.size() > most) return "not promoted: it has many targets, and none is named as likely";
      if (context_.goal == Goal::Speed && is_rare(body, site.block)) return "not promoted: it seldom runs";
    }
    if (found.size() > guards_left_) return "not promoted: the budget for growth is spent";
    guards_left_ -= found.size();
    targets = std::move(found);
    return "added a guarded direct call of";
  }

  bool is_rare(const ir::Body& body, BlockId block) {
    if (frequencies_.empty()) {
      analyses_.reset(body);
      frequencies_ = estimate_block_frequencies(body, analyses_);
    }
    return frequencies_[block] < 1;
  }

  void report(std::uint32_t function, BlockId block, const char* outcome,
              std::span<const TableEntry> targets) const {
    if (context_.remarks == nullptr) return;
    std::string text = outcome;
    for (const TableEntry& target : targets)
      text.append(&target == targets.data() ? " " : ", ")
          .append(quote(context_.module.function_label(target.function)));
    context_.remark(function, block, std::move(text));
  }

  static void make_direct(Editor& edit, Value call, std::uint32_t callee) {
    const ir::Body& body = edit.body();
    const std::vector<Value> args(body.operands(call).begin(), body.operands(call).end() - 1);
    edit.rewrite(call, ir::Operation::of(ir::is_tail_call(body[call].op) ? Op::ReturnCall : Op::Call, callee),
                 args);
  }

  static void add_guards(Editor& edit, const CallInBlock& site, std::span<const TableEntry> targets) {
    constexpr float kLikely = 8;
    const ir::Body& body = edit.body();
    const std::vector<Value> operands(body.operands(site.call).begin(), body.operands(site.call).end());
    BlockId block = site.block;
    for (const TableEntry& target : targets) {
      const BlockId direct = edit.add_block();
      const BlockId other = edit.add_block();
      end_with_call(edit, direct, site, ir::Operation::of(Op::Call, target.function),
                    std::span(operands).first(operands.size() - 1));
      const Value test = edit.append(block, ir::Operation::of(Op::I32Eq), Type::I32,
                                     {operands.back(), edit.constant(Type::I32, target.slot)});
      edit.set_ending(block,
                      ir::Ending::branch(test, {direct, &target == &targets.back() ? kLikely : 1}, {other}));
      block = other;
    }
    ir::Operation last_resort =
        ir::Operation::of(Op::CallIndirect, body[site.call].type_index(), body[site.call].table());
    last_resort.mark_as_last_resort();
    end_with_call(edit, block, site, last_resort, operands);
  }

  const ModuleContext& context_;
  const FixedTables& tables_;
  std::size_t guards_left_ = 0;
  Analyses analyses_;
  std::vector<float> frequencies_;  // of the function at hand, once they are needed
};

}  // namespace

void promote_indirect_calls(const ModuleContext& context) {
  const FixedTables tables(context);
  if (!tables.any() && context.remarks == nullptr) return;
  Promoter promoter(context, tables);
  for (std::uint32_t function = 0; function < context.module.functions.size(); ++function)
    context.edit(function, [&](Editor& edit) { promoter.promote_in(function, edit); });
}

}  // namespace reloop::passes
