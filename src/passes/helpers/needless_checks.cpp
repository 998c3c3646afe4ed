#include "passes/helpers/needless_checks.h"

#include "passes/helpers/effects.h"
#include "passes/helpers/objects.h"

namespace reloop::passes {
namespace {

// What the users of a value need.
enum class Demand : std::uint8_t {
  Nothing,
  Reference,  // It is a cast, and its operand would do.
  Itself,
};

bool traps_only_on_null(Op op) {
  return op == Op::StructGet || op == Op::StructGetS || op == Op::StructGetU || op == Op::ArrayLen ||
         op == Op::I31GetS || op == Op::I31GetU;
}

class CheckRemover {
 public:
  CheckRemover(const FunctionContext& context, const ValueMap<bool>& cannot_fail)
      : context_(context),
        module_(context.module),
        body_(context.body),
        cannot_fail_(cannot_fail),
        demands_(body_.value_count()),
        is_dropped_(body_.value_count()) {}

  void run() {
    const std::span<const BlockId> order = context_.analyses.cfg().order.nodes();
    for (auto id = order.rbegin(); id != order.rend(); ++id) {
      const ir::Block& block = body_.blocks[*id];
      visit_ending(block);
      checked_next_ = Value::None;
      for (auto inst = block.code.rbegin(); inst != block.code.rend(); ++inst) visit(*inst);
      context_.edit.remove_code_if(*id, [&](Value inst) { return is_dropped_[inst]; });
    }
  }

 private:
  void use(Value value, Type expected) {
    const bool operand_would_do =
        is_cast(body_[value].op) && module_.types.is_subtype(body_[body_.operands(value)[0]].type, expected);
    demands_[value] = std::max(demands_[value], operand_would_do ? Demand::Reference : Demand::Itself);
  }

  void visit_ending(const ir::Block& block) {
    for (std::size_t i = 0; i < block.operands.size(); ++i) {
      const Value operand = block.operands[i];
      use(operand,
          block.is_conditional() ? body_[operand].type : module_.signature(context_.function).results[i]);
    }
    for (const ir::Edge& edge : block.edges) {
      for (std::size_t i = 0; i < edge.args.size(); ++i)
        use(edge.args[i], body_[body_.blocks[edge.to].params[i]].type);
    }
  }

  [[nodiscard]] Type expected_by(Value user, std::size_t position) const {
    const ir::Inst& inst = body_[user];
    const Type given = body_[body_.operands(user)[position]].type;
    if (inst.op == Op::RefIsNull) return module_.types.top_of(given);
    if (inst.op == Op::Select) return inst.type;
    if (ir::info(inst.op).is_structural || ir::narrows_result(inst.op)) return given;
    return ir::typing_of(module_, inst).operand(position);
  }

  void visit(Value inst) {
    const Op op = body_[inst].op;
    const bool must_run = effects_of(module_, body_, inst).must_run();
    const bool is_safe = !must_run || ((is_cast(op) || traps_only_on_null(op)) && cannot_fail_[inst]);
    if (demands_[inst] == Demand::Nothing && is_safe && !ir::info(op).is_structural) {
      is_dropped_[inst] = true;
      return;
    }
    if (demands_[inst] == Demand::Reference &&
        (is_safe || (op == Op::RefAsNonNull && checked_next_ == inst))) {
      const Value reference = body_.operands(inst)[0];
      if (!is_safe) pass_on_position(inst);
      context_.edit.replace(inst, reference);
      demands_[reference] = Demand::Itself;
      return;
    }
    if (demands_[inst] == Demand::Nothing && traps_only_on_null(op)) keep_only_the_trap(inst);
    const std::span<const Value> operands = body_.operands(inst);
    for (std::size_t i = 0; i < operands.size(); ++i)
      use(operands[i], is_cast(body_[operands[i]].op) ? expected_by(inst, i) : Type::Void);
    const Value object = dereferenced_by(body_, inst);
    if (!must_run && (object == Value::None || body_[object].op != Op::RefAsNonNull)) return;
    checked_next_ = object;
    next_access_ = inst;
  }

  // An access that can trap in another way too, or that calls, needs its own position for that.
  void pass_on_position(Value check) {
    const Op op = body_[next_access_].op;
    if ((traps_only_on_null(op) || op == Op::StructSet || op == Op::RefAsNonNull) &&
        body_.position(check) != ir::Position::None)
      context_.edit.set_position(next_access_, body_.position(check));
  }

  void keep_only_the_trap(Value read) {
    context_.edit.set_operation(read, ir::Operation::of(Op::RefAsNonNull));
    context_.edit.set_type(read, ir::non_null(body_[body_.operands(read)[0]].type));
  }

  const FunctionContext& context_;
  const ir::Module& module_;
  const ir::Body& body_;
  const ValueMap<bool>& cannot_fail_;
  ValueMap<Demand> demands_;
  ValueMap<bool> is_dropped_;
  Value checked_next_ = Value::None;  // If it is null, the next thing to happen in the block is that trap.
  Value next_access_ = Value::None;   // the instruction that traps then
};

}  // namespace

void remove_needless_checks(const FunctionContext& context, const ValueMap<bool>& cannot_fail) {
  CheckRemover(context, cannot_fail).run();
  context.edit.finish();
}

}  // namespace reloop::passes
