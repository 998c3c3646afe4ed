// Where an edge brings a constant to a block that branches on it, the edge goes to a copy of that block in
// which the branch is decided. This recovers the real graph from `loop { switch (state) }` and from label
// variables.
//
// The copies break dominance. So what the copied blocks define goes through variables, and SSA is built anew.
#include "passes/helpers/queries.h"
#include "passes/helpers/thread_plan.h"
#include "passes/passes.h"

namespace reloop::passes {
namespace {

class Threader {
 public:
  Threader(Editor& edit, const ThreadPlan& plan)
      : edit_(edit),
        body_(edit.body()),
        plan_(plan),
        first_copy_(size_of(body_.blocks)),

        homes_(find_defining_blocks(body_)),
        is_copied_(body_.blocks.size()),
        variables_(body_.value_count(), kNone) {
    for (const Specialised& copy : plan.blocks) is_copied_[copy.block] = true;
  }

  void run() {
    for (BlockId block = 0; block < first_copy_; ++block) {
      for_each_use(body_, body_.blocks[block], [&](Value value) {
        if (!is_from_copied(value, block) || variables_[value] != kNone) return;
        variables_[value] = edit_.add_temporary_for(value);
      });
    }
    for (const Specialised& copy : plan_.blocks) add_copy(copy);
    for (const auto& [edge, copy] : plan_.entries) edit_.redirect(edge, first_copy_ + copy);
    for (BlockId block = 0; block < first_copy_; ++block) use_variables(block);

    edit_.rebuild_ssa();
  }

 private:
  // Whether another block defines the value, and is copied.
  [[nodiscard]] bool is_from_copied(Value value, BlockId user) const {
    return index_of(value) < homes_.size() && homes_[value] != kNone && homes_[value] != user &&
           is_copied_[homes_[value]];
  }

  Value read(Value value, BlockId user, ir::InstList& code) {
    if (!is_from_copied(value, user)) return value;
    return code.push_back(edit_.make(ir::Operation::of(Op::LocalGet, variables_[value]), body_[value].type));
  }

  void write(Value original, Value value, ir::InstList& code) {
    if (variables_[original] == kNone) return;
    code.push_back(edit_.make(ir::Operation::of(Op::LocalSet, variables_[original]), Type::Void, {value}));
  }

  void use_variables(BlockId id) {
    const ir::Block& block = body_.blocks[id];
    ir::InstList code;
    code.reserve(block.code.size());
    const auto use = [&](Value value) { return read(value, id, code); };
    for (const Value param : block.params) write(param, param, code);
    for (const Value value : block.code) {
      edit_.map_operands(value, use);
      code.push_back(value);
      for (std::uint32_t i = 0, count = is_copied_[id] ? body_.result_count(value) : 0; i < count; ++i) {
        write(ir::Body::result(value, i), ir::Body::result(value, i), code);
      }
    }
    edit_.map_exit_uses(id, use);
    edit_.set_code(id, std::move(code));
  }

  void add_copy(const Specialised& copy) {
    const BlockId id = edit_.add_block(body_.blocks[copy.block].name);
    const ir::Block& original = body_.blocks[copy.block];
    ir::InstList code;
    copies_.resize(homes_.size());
    const auto define = [&](Value from, Value to) { write(from, copies_[from] = to, code); };
    const auto use = [&](Value value) {
      if (value == copy.state) return copy.constant;
      return index_of(value) < homes_.size() && homes_[value] == copy.block ? copies_[value]
                                                                            : read(value, copy.block, code);
    };
    for (const Value param : original.params) {
      const Value clone = edit_.add_param(id, edit_.clone(body_, param));
      define(param, param == copy.state ? copy.constant : clone);
    }
    for (const Value value : original.code) {
      if (const Value known = value_in_state(edit_, value, copy.state, copy.constant); known != Value::None) {
        define(value, known);
        continue;
      }
      const Value clone = edit_.clone(body_, value);
      edit_.map_operands(clone, use);
      code.push_back(clone);
      for (std::uint32_t i = 0, count = body_.result_count(value); i < count; ++i) {
        define(ir::Body::result(value, i), ir::Body::result(clone, i));
      }
    }
    edit_.set_ending(id, ending_of(copy));
    edit_.map_exit_uses(id, use);
    edit_.set_code(id, std::move(code));
  }

  [[nodiscard]] ir::Ending ending_of(const Specialised& copy) const {
    const ir::Ending& original = body_.blocks[copy.block];
    ir::Ending ending = copy.taken == kNone ? original : ir::Ending::jump(original.edges[copy.taken]);
    for (std::size_t i = 0; i < ending.edges.size(); ++i) {
      if (copy.targets[i] != kNone) ending.edges[i].to = first_copy_ + copy.targets[i];
    }
    return ending;
  }

  Editor& edit_;
  const ir::Body& body_;
  const ThreadPlan& plan_;
  BlockId first_copy_;

  ValueMap<BlockId> homes_;
  std::vector<bool> is_copied_;
  ValueMap<std::uint32_t> variables_;
  ValueMap<Value> copies_;  // in the copy at hand
};

}  // namespace

void thread_jumps(const FunctionContext& context) {
  const ThreadPlan plan = plan_threads(context);
  if (plan.entries.empty()) return;
  context.remark(plan.blocks[0].block, "threaded " + std::to_string(plan.entries.size()) + " jumps");
  Threader(context.edit, plan).run();
}

}  // namespace reloop::passes
