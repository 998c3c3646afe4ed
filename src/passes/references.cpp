// Uses what is known of references: decides tests, removes casts, reads immutable fields from the instruction
// that made the object, and calls a known function directly.
//
//   c = struct.new closure (ref.func f) x          c = struct.new closure (ref.func f) x
//   d = ref.cast (ref closure) c             =>    call f c
//   call_ref d (struct.get closure code d)
//
// One walk of the dominator tree, in which each result feeds the next rule. Every trap stays of its kind.
#include "ir/typing.h"
#include "passes/helpers/known_types.h"
#include "passes/helpers/needless_checks.h"
#include "passes/passes.h"

namespace reloop::passes {
namespace {

class ReferenceSimplifier {
 public:
  explicit ReferenceSimplifier(const FunctionContext& context)
      : context_(context),
        types_(context.module.types),
        body_(context.body),
        edit_(context.edit),
        known_(context),
        cannot_fail_(body_.value_count()) {}

  void run() {
    for (const BlockId id : context_.analyses.preorder().nodes()) {
      known_.enter(id);
      for (const Value inst : body_.blocks[id].code) {
        edit_.map_operands(inst, [&](Value value) { return edit_.resolve(value); });
        simplify(inst);
        if (!edit_.is_replaced(inst)) known_.pass(inst);
      }
    }
    edit_.finish();
    remove_needless_checks(context_, cannot_fail_);
    remove_unreachable(context_);
  }

 private:
  [[nodiscard]] Value operand(Value inst, std::size_t i = 0) const { return body_.operands(inst)[i]; }
  [[nodiscard]] bool has_type(Value value, Type type) const {
    return types_.is_subtype(body_[value].type, type);
  }
  void decide(Value test, bool holds) { edit_.replace(test, edit_.constant(Type::I32, holds ? 1 : 0)); }

  void narrow_type(Value value, Type type) {
    if (type != body_[value].type && types_.is_subtype(type, body_[value].type)) edit_.set_type(value, type);
  }

  // Whether a value may be kept for longer. Engines limit a function's locals, and a recursion its frames.
  bool may_keep(Value value) {
    constexpr std::uint32_t kMostKept = 2000;
    return ++kept_ <= kMostKept && context_.frame.try_spend(slot_bytes(body_[value].type));
  }

  void simplify(Value inst) {
    if (const Value object = dereferenced_by(body_, inst); object != Value::None)
      cannot_fail_[inst] = ir::is_non_null(known_.type_of(object));
    switch (body_[inst].op) {
      case Op::RefIsNull: return simplify_test(inst, types_.bottom_of(body_[operand(inst)].type));
      case Op::RefTest: return simplify_test(inst, body_[inst].named_type());
      case Op::RefEq: return simplify_equality(inst);
      case Op::RefAsNonNull: return simplify_null_check(inst);
      case Op::RefCast: return simplify_cast(inst);
      case Op::AnyConvertExtern: return undo_conversion(inst, Op::ExternConvertAny);
      case Op::ExternConvertAny: return undo_conversion(inst, Op::AnyConvertExtern);
      case Op::CallRef:
      case Op::ReturnCallRef: return call_directly(inst);
      case Op::StructNew: return leave_out_zeros(inst, Op::StructNewDefault, body_[inst].operand_count);
      case Op::ArrayNew: return leave_out_zeros(inst, Op::ArrayNewDefault, 1);
      case Op::StructSet: return name_first_declarer(inst);
      case Op::StructGet:
      case Op::StructGetS:
      case Op::StructGetU: name_first_declarer(inst); return read_item(inst, body_[inst].field());
      case Op::ArrayGet:
      case Op::ArrayGetS:
      case Op::ArrayGetU:
        if (body_.is_constant(operand(inst, 1))) read_item(inst, body_[operand(inst, 1)].bits());
        return;
      case Op::ArrayLen: return take(inst, known_.maker(operand(inst)).length(), Type::I32);
      default: return;
    }
  }

  void simplify_test(Value test, Type tested) {
    const Type type = known_.type_of(operand(test));
    if (types_.is_subtype(type, tested)) return decide(test, true);
    const Type both = meet(types_, type, tested);
    const Type null = types_.bottom_of(type);
    if (both == ir::non_null(null) || known_.maker(operand(test)).exact_type()) return decide(test, false);
    if (both == null && body_[test].op == Op::RefTest)
      edit_.set_operation(test, ir::Operation::of(Op::RefIsNull));
  }

  void simplify_equality(Value test) {
    const std::array sides{operand(test, 0), operand(test, 1)};
    if (const std::optional<bool> holds = known_.maker(sides[0]).equals(known_.maker(sides[1])))
      return decide(test, *holds);
    const std::array types{known_.type_of(sides[0]), known_.type_of(sides[1])};
    if (meet(types_, types[0], types[1]) == ir::non_null(Type::NullRef)) return decide(test, false);
    for (std::size_t side = 0; side < 2; ++side) {
      if (types[side] != Type::NullRef) continue;
      edit_.rewrite(test, ir::Operation::of(Op::RefIsNull), std::array{sides[1 - side]});
      return simplify_test(test, Type::NullRef);
    }
  }

  // Gives a parameter or a select the type that a cast asks for, if all that enters it has that type.
  bool has_or_gets_type(Value reference, Type type) {
    if (has_type(reference, type)) return true;
    const std::optional<Web> web = known_.web_of(reference);
    if (!web || !types_.is_subtype(web->type, type)) return false;
    for (const Value join : web->joins) narrow_type(join, meet(types_, body_[join].type, type));
    return true;
  }

  void simplify_null_check(Value check) {
    const Value reference = operand(check);
    const Type type = ir::non_null(body_[reference].type);
    if (has_or_gets_type(reference, type)) return edit_.replace(check, reference);
    narrow_type(check, type);
    cannot_fail_[check] = ir::is_non_null(known_.type_of(reference));
  }

  void simplify_cast(Value cast) {
    const Value reference = operand(cast);
    const Type type = body_[cast].named_type();
    if (has_or_gets_type(reference, type)) return edit_.replace(cast, reference);
    cannot_fail_[cast] = types_.is_subtype(known_.type_of(reference), type);
    if (!cannot_fail_[cast]) return;
    if (has_type(reference, ir::nullable(type))) {
      edit_.set_operation(cast, ir::Operation::of(Op::RefAsNonNull));
      return narrow_type(cast, ir::non_null(body_[reference].type));
    }
    const Value earlier = known_.last_cast(reference);
    if (earlier != Value::None && has_type(earlier, type) && may_keep(earlier)) edit_.replace(cast, earlier);
  }

  void undo_conversion(Value conversion, Op inverse) {
    if (body_[operand(conversion)].op != inverse) return;
    const Value original = operand(operand(conversion));
    if (has_type(original, body_[conversion].type)) edit_.replace(conversion, original);
  }

  void call_directly(Value call) {
    const ir::Operation callee = known_.maker(body_.operands(call).back()).operation();
    if (callee.op != Op::RefFunc) return;
    // Behind a cast that must fail, the function may have any type.
    if (!types_.is_subtype(types_.reference_to(context_.module.functions[callee.function()].type),
                           types_.reference_to(body_[call].type_index())))
      return;
    const ir::ValueList args(body_.operands(call).begin(), body_.operands(call).end() - 1);
    edit_.rewrite(
        call, ir::Operation::of(body_[call].op == Op::CallRef ? Op::Call : Op::ReturnCall, callee.function()),
        args);
  }

  void leave_out_zeros(Value allocation, Op shorter, std::size_t count) {
    const std::span<const Value> operands = body_.operands(allocation);
    const auto is_zero = [&](Value value) { return body_[value].is_zero(); };
    if (count == 0 || !std::all_of(operands.begin(), operands.begin() + count, is_zero)) return;
    edit_.rewrite(allocation, ir::Operation::of(shorter, body_[allocation].type_index()),
                  ir::ValueList(operands.begin() + count, operands.end()));
  }

  // Accesses of one field then look alike, and ask the least of their operand.
  void name_first_declarer(Value access) {
    const std::uint32_t field = body_[access].field();
    const Type type = ir::accessed_field(context_.module, body_[access]).type;
    std::uint32_t declarer = body_[access].type_index();
    for (std::uint32_t above = types_[declarer].supertype; above != kNone; above = types_[above].supertype) {
      if (field >= types_[above].fields.size() || types_[above].fields[field].type != type) break;
      declarer = above;
    }
    if (declarer != body_[access].type_index())
      edit_.set_operation(access, ir::Operation::of(body_[access].op, declarer, field));
  }

  void read_item(Value read, std::uint64_t index) {
    const ir::Field& field = ir::accessed_field(context_.module, body_[read]);
    if (field.is_mutable) return;
    const Maker maker = known_.maker(operand(read));
    // Behind a cast that must fail, the object may have any type.
    const std::optional<Type> type = maker.exact_type();
    if (type && types_.is_subtype(*type, types_.reference_to(body_[read].type_index())))
      take(read, maker.item(index), field.type);
  }

  // Puts what an object was made of in the place of a read that gives it.
  void take(Value read, const std::optional<Ingredient>& ingredient, Type field) {
    if (!ingredient) return;
    const ir::Operation& operation = ingredient->operation;
    if (operation.op == Op::I32Const)
      return edit_.replace(read,
                           edit_.constant(Type::I32, bits_read(body_[read].op, field, operation.bits())));
    if (operation.op == Op::RefNull) return edit_.replace(read, edit_.constant(types_.bottom_of(field), 0));
    if (ir::is_constant(operation.op)) return edit_.replace(read, edit_.constant(operation));
    if (ir::is_packed(field)) return;
    if (ingredient->value == Value::None) {
      const ir::Typing typing = ir::typing_of(context_.module, operation);
      edit_.rewrite(read, operation, {});
      narrow_type(read, typing.results()[0]);
    } else if (may_keep(ingredient->value)) {
      edit_.replace(read, ingredient->value);
    }
  }

  const FunctionContext& context_;
  const ir::TypeStore& types_;
  const ir::Body& body_;
  Editor& edit_;
  KnownTypes known_;
  ValueMap<bool> cannot_fail_;
  std::uint32_t kept_ = 0;
};

}  // namespace

void simplify_references(const FunctionContext& context) {
  if (context.module.features.has(ir::Feature::Gc)) ReferenceSimplifier(context).run();
}

}  // namespace reloop::passes
