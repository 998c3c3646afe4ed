// Renaming along the dominator tree (Cytron et al., 1991). A merge of a variable at a block starts as a
// provisional value. It becomes a block parameter only if something reads it and it merges different values.
#include "ir/ssa.h"

#include <optional>
#include <utility>

#include "ir/funnels.h"
#include "ir/merge_points.h"
#include "ir/placeholders.h"

namespace reloop::ir {
namespace {

class SsaBuilder {
 public:
  SsaBuilder(Body& body, Analyses& analyses, std::uint32_t max_merges)
      : body_(body),
        cfg_(analyses.cfg()),
        dominators_(analyses.dominators()),
        preorder_(analyses.preorder()),
        merged_(find_merge_points(body, cfg_, dominators_, preorder_, max_merges)) {}

  // If it does, this builder is out of date.
  bool add_funnels() { return ir::add_funnels(body_, cfg_, merged_); }

  void run() {
    current_.reserve(body_.variables.size());
    for (const Variable& variable : body_.variables) current_.push_back(body_.constant(variable.type, 0));
    first_merge_ = body_.value_count();
    reads_.resize(first_merge_);
    for (std::uint32_t index = 0; index < first_merge_; ++index) reads_[Value{index}] = Value{index};
    lay_out_merges();
    rename();
    mark_read_merges();
    remove_trivial_merges();
    add_parameters();
  }

 private:
  struct Merge {
    std::size_t first_arg;
    std::uint32_t arg_count;
    Value becomes = Value::None;  // a parameter; or, if it is trivial, its one argument
    bool is_read = false;
    bool is_trivial = false;
  };

  struct Undo {
    std::uint32_t until;  // the preorder position at which the assignment no longer dominates
    std::uint32_t variable;
    Value before;
  };

  [[nodiscard]] bool is_merge(Value value) const { return index_of(value) >= first_merge_; }
  [[nodiscard]] Value merge_value(std::uint32_t merge) const { return Value{first_merge_ + merge}; }
  Merge& merge_of(Value value) { return merges_[index_of(value) - first_merge_]; }
  std::span<Value> args_of(const Merge& merge) { return {args_.data() + merge.first_arg, merge.arg_count}; }
  std::span<Merge> merges_at(BlockId block) {
    return {merges_.data() + merged_.start(block), merged_[block].size()};
  }

  void lay_out_merges() {
    slot_.resize(cfg_.graph.targets.size());
    merges_.reserve(merged_.items().size());
    std::size_t args = 0;
    for (BlockId block = 0; block < body_.blocks.size(); ++block) {
      const auto incoming = cfg_.incoming[block];
      for (std::uint32_t i = 0; i < incoming.size(); ++i) slot_[cfg_.number(incoming[i])] = i;
      for (std::size_t i = 0; i < merged_[block].size(); ++i, args += incoming.size()) {
        merges_.push_back({args, size_of(incoming)});
      }
    }
    args_.resize(args);
  }

  RELOOP_FLATTEN void rename() {
    for (const BlockId block : preorder_.nodes()) {
      for (; !undo_.empty() && undo_.back().until <= preorder_.position(block); undo_.pop_back()) {
        current_[undo_.back().variable] = undo_.back().before;
      }
      std::uint32_t merge = merged_.start(block);
      for (const std::uint32_t variable : merged_[block]) assign(block, variable, merge_value(merge++));
      rename_code(block);

      std::uint32_t edge = cfg_.graph.first_edge[block];
      for (const BlockId to : cfg_.graph.successors(block)) {
        const Merge* at = merges_at(to).data();
        for (const std::uint32_t variable : merged_[to])
          args_[(at++)->first_arg + slot_[edge]] = current_[variable];
        ++edge;
      }
    }
  }

  void assign(BlockId block, std::uint32_t variable, Value value) {
    undo_.push_back({preorder_.subtree_end(block), variable, std::exchange(current_[variable], value)});
  }

  void rename_code(BlockId id) {
    Block& block = body_.blocks[id];
    std::size_t kept = 0;
    for (const Value value : block.code) {
      const Inst& inst = body_[value];
      if (inst.op == Op::LocalGet && !body_.variables[inst.local()].has_own_local) {
        reads_[value] = current_[inst.local()];
      } else if (inst.op == Op::LocalSet && !body_.variables[inst.local()].has_own_local) {
        const Value assigned = reads_[body_.operands(value)[0]];
        assign(id, inst.local(), assigned);
        if (!is_merge(assigned) && body_[assigned].variable == kNone && !body_.is_constant(assigned)) {
          body_[assigned].variable = inst.local();
        }
      } else {
        for (Value& operand : body_.operands(value)) {
          operand = reads_[operand];
          if (is_merge(operand)) merge_operands_.push_back(&operand);
        }
        block.code[kept++] = value;
      }
    }
    block.code.truncate(kept);
    for_each_exit_use(block, [&](Value& value) { mark_read(value = reads_[value]); });
  }

  void mark_read(Value value) {
    if (is_merge(value) && !std::exchange(merge_of(value).is_read, true)) newly_read_.push_back(value);
  }

  void mark_read_merges() {
    for (const Value* operand : merge_operands_) mark_read(*operand);
    while (!newly_read_.empty()) {
      for (const Value arg : args_of(merge_of(newly_read_.pop_back()))) mark_read(arg);
    }
  }

  Value skip_trivial(Value value) {
    Value end = value;
    while (is_merge(end) && merge_of(end).is_trivial) end = merge_of(end).becomes;
    while (value != end) value = std::exchange(merge_of(value).becomes, end);
    return end;
  }

  // Each round gets through one more level of loops. What is left after a few is correct, only not minimal.
  void remove_trivial_merges() {
    constexpr int kRounds = 4;
    bool changed = !merges_.empty();
    for (int round = 0; round < kRounds && std::exchange(changed, false); ++round) {
      for (const BlockId block : cfg_.order.nodes()) {
        for (Merge& merge : merges_at(block))
          changed |= merge.is_read && !merge.is_trivial && try_to_remove(merge);
      }
      changed &= dominators_.has_cycles();
    }
  }

  bool try_to_remove(Merge& merge) {
    const Value self = merge_value(static_cast<std::uint32_t>(&merge - merges_.data()));
    Value only = Value::None;
    for (const Value arg : args_of(merge)) {
      const Value value = skip_trivial(arg);
      if (value == self || value == only) continue;
      if (only != Value::None) return false;
      only = value;
    }
    merge.becomes = only;
    return merge.is_trivial = true;
  }

  void add_parameters() {
    if (merges_.empty()) return;
    const auto finalize = [&](Value& value) {
      value = skip_trivial(value);
      if (is_merge(value)) value = merge_of(value).becomes;
    };
    for (BlockId block = 0; block < body_.blocks.size(); ++block) {
      const std::uint32_t* variable = merged_[block].data();
      for (Merge& merge : merges_at(block)) {
        if (merge.is_read && !merge.is_trivial) {
          merge.becomes = body_.add_param(block, body_.variables[*variable].type);
          body_[merge.becomes].variable = *variable;
        }
        ++variable;
      }
    }
    for (BlockId id = 0; id < body_.blocks.size(); ++id) {
      Block& block = body_.blocks[id];
      std::uint32_t number = cfg_.graph.first_edge[id];
      for (Edge& edge : block.edges) {
        edge.args.reserve(body_.blocks[edge.to].params.size());
        for (const Merge& merge : merges_at(edge.to)) {
          if (merge.is_read && !merge.is_trivial) edge.args.push_back(args_of(merge)[slot_[number]]);
        }
        ++number;
      }
      for_each_exit_use(block, finalize);
    }
    for (Value* operand : merge_operands_) finalize(*operand);
  }

  Body& body_;
  const Cfg& cfg_;
  const graph::Dominators& dominators_;
  const graph::DominatorPreorder& preorder_;
  Buckets<std::uint32_t> merged_;  // the variables of each block's merges

  std::uint32_t first_merge_ = 0;  // provisional values are numbered from here
  Worklist<Merge> merges_;
  std::vector<Value> args_;
  Worklist<std::uint32_t> slot_;  // of an edge among those into its target
  Worklist<Value> current_;       // of each variable
  Worklist<Undo> undo_;
  ValueMap<Value> reads_;            // what each LocalGet reads; any other value stands for itself
  Worklist<Value*> merge_operands_;  // the instructions' operands that are provisional
  Worklist<Value> newly_read_;
};

}  // namespace

void build_ssa(Body& body, std::uint32_t max_merges) {
  Analyses analyses;
  body = take_as_ssa(body, analyses, max_merges);
}

Body take_as_ssa(Body& body, Analyses& analyses, std::uint32_t max_merges) {
  analyses.reset(body);
  if (analyses.cfg().order.size() < body.blocks.size()) {
    remove_unreachable_blocks(body);
    analyses.reset(body);
  }
  std::optional<SsaBuilder> builder(std::in_place, body, analyses, max_merges);
  if (builder->add_funnels()) {
    analyses.reset(body);
    builder.emplace(body, analyses, max_merges);
  }
  builder->run();
  builder.reset();
  replace_placeholders(body);
  return body.take_compacted();
}

}  // namespace reloop::ir
