// Where an edge brings a constant to a block that branches on it, the edge goes to a copy of that block in
// which the branch is decided. This recovers the real graph from `loop { switch (state) }` and from label
// variables.
//
// The copies break dominance. So what the copied blocks define goes through variables, and SSA is built anew.
#include "ir/ssa.h"
#include "passes/helpers/edit.h"
#include "passes/helpers/thread_plan.h"
#include "passes/passes.h"

namespace reloop::passes {
namespace {

class Threader {
 public:
  Threader(ir::Body& body, const ThreadPlan& plan)
      : body_(body),
        plan_(plan),
        first_copy_(size_of(body.blocks)),
        first_variable_(size_of(body.variables)),
        homes_(find_defining_blocks(body)),
        is_copied_(body.blocks.size()),
        variables_(body.value_count(), kNone) {
    for (const Specialised& copy : plan.blocks) is_copied_[copy.block] = true;
  }

  void run() {
    for (BlockId block = 0; block < first_copy_; ++block) {
      for_each_use(body_, body_.blocks[block], [&](Value value) {
        if (!is_from_copied(value, block) || variables_[value] != kNone) return;
        variables_[value] = body_.add_variable(body_[value].type);
        first_names_.push_back(body_[value].variable);
      });
    }
    for (const Specialised& copy : plan_.blocks) add_copy(copy);
    for (const auto& [edge, copy] : plan_.entries) edge_at(body_, edge).to = first_copy_ + copy;
    for (BlockId block = 0; block < first_copy_; ++block) use_variables(block);

    ir::build_ssa(body_);
    for (std::uint32_t index = 0; index < body_.value_count(); ++index) {
      std::uint32_t& variable = body_[Value{index}].variable;
      if (variable != kNone && variable >= first_variable_)
        variable = first_names_[variable - first_variable_];
    }
    body_.variables.resize(first_variable_);
  }

 private:
  // Whether another block defines the value, and is copied.
  [[nodiscard]] bool is_from_copied(Value value, BlockId user) const {
    return index_of(value) < homes_.size() && homes_[value] != kNone && homes_[value] != user &&
           is_copied_[homes_[value]];
  }

  Value read(Value value, BlockId user, ir::InstList& code) {
    if (!is_from_copied(value, user)) return value;
    return code.push_back(body_.make(ir::Operation::of(Op::LocalGet, variables_[value]), body_[value].type));
  }

  void write(Value original, Value value, ir::InstList& code) {
    if (variables_[original] == kNone) return;
    code.push_back(body_.make(ir::Operation::of(Op::LocalSet, variables_[original]), Type::Void, {value}));
  }

  void use_variables(BlockId id) {
    ir::Block& block = body_.blocks[id];
    ir::InstList code;
    code.reserve(block.code.size());
    for (const Value param : block.params) write(param, param, code);
    for (const Value value : block.code) {
      for (std::uint32_t i = 0; i < body_[value].operand_count; ++i) {
        const Value operand = read(body_.operands(value)[i], id, code);
        body_.operands(value)[i] = operand;
      }
      code.push_back(value);
      for (std::uint32_t i = 0, count = is_copied_[id] ? body_.result_count(value) : 0; i < count; ++i) {
        write(ir::Body::result(value, i), ir::Body::result(value, i), code);
      }
    }
    for_each_exit_use(block, [&](Value& value) { value = read(value, id, code); });
    block.code = std::move(code);
  }

  void add_copy(const Specialised& copy) {
    const ir::Block& original = body_.blocks[copy.block];
    ir::Block block{original.exit, original.name};
    copies_.resize(homes_.size());
    const auto define = [&](Value from, Value to) { write(from, copies_[from] = to, block.code); };
    const auto use = [&](Value value) {
      if (value == copy.state) return copy.constant;
      return index_of(value) < homes_.size() && homes_[value] == copy.block
                 ? copies_[value]
                 : read(value, copy.block, block.code);
    };
    for (const Value param : original.params) {
      block.params.push_back(body_.clone(body_, param));
      define(param, param == copy.state ? copy.constant : block.params.back());
    }
    for (const Value value : original.code) {
      if (const Value known = value_in_state(body_, value, copy.state, copy.constant); known != Value::None) {
        define(value, known);
        continue;
      }
      const Value clone = body_.clone(body_, value);
      for (std::uint32_t i = 0; i < body_[clone].operand_count; ++i) {
        const Value operand = use(body_.operands(clone)[i]);
        body_.operands(clone)[i] = operand;
      }
      block.code.push_back(clone);
      for (std::uint32_t i = 0, count = body_.result_count(value); i < count; ++i) {
        define(ir::Body::result(value, i), ir::Body::result(clone, i));
      }
    }
    copy_exit(original, copy, block);
    for_each_exit_use(block, [&](Value& value) { value = use(value); });
    body_.blocks.push_back(std::move(block));
  }

  void copy_exit(const ir::Block& original, const Specialised& copy, ir::Block& block) const {
    if (copy.taken == kNone) {
      block.operands = original.operands;
      block.edges = original.edges;
      block.cases = original.cases;
    } else {
      block.set_goto(original.edges[copy.taken]);
    }
    for (std::size_t i = 0; i < block.edges.size(); ++i) {
      if (copy.targets[i] != kNone) block.edges[i].to = first_copy_ + copy.targets[i];
    }
  }

  ir::Body& body_;
  const ThreadPlan& plan_;
  BlockId first_copy_;
  std::uint32_t first_variable_;
  ValueMap<BlockId> homes_;
  std::vector<bool> is_copied_;
  ValueMap<std::uint32_t> variables_;
  std::vector<std::uint32_t> first_names_;  // for each new variable, the one that its value had
  ValueMap<Value> copies_;                  // in the copy at hand
};

}  // namespace

Changed thread_jumps(const FunctionContext& context) {
  const ThreadPlan plan = plan_threads(context);
  if (plan.entries.empty()) return plan.unfolded_selects ? Changed::Graph : Changed::Nothing;
  context.remark(plan.blocks[0].block, "threaded " + std::to_string(plan.entries.size()) + " jumps");
  Threader(context.body, plan).run();
  return Changed::Graph;
}

}  // namespace reloop::passes
