// The instructions of BodyReader that cast a reference, or branch on one. Such a branch becomes a test and an
// If, with a cast that cannot fail on each side that knows more of the reference's type.
#include "wasm/binary.h"
#include "wasm/read/body_reader.h"
#include "wasm/read/type_reader.h"

namespace reloop::wasm {

using ir::Op;
using ir::Operation;
using ir::Type;

// Of the operand on top of the stack.
Type BodyReader::reference_on_top() const {
  const Type type = stack_.type_at(0);
  if (type == OperandStack::kAnyType) return ir::non_null(Type::UnknownRef);
  if (!ir::is_reference(type)) stack_.reject("needs a reference, not " + ir::name_of(type));
  return type;
}

void BodyReader::take_reference(Op op) {
  const Type operand = reference_on_top();
  const ir::Typing typing = ir::typing_of(module_, Operation::of(op));
  const Type result = ir::narrows_result(op) ? ir::narrowed_result(op, operand) : typing.results()[0];
  emit(Operation::of(op), {&result, 1}, stack_.pop(typing));
}

// Every null is typed as narrowly as it can be without needing a feature more, so that equal nulls are one
// value.
void BodyReader::push_null(Type type) {
  const Type narrowest = type > Type::ExnRef ? module_.types.bottom_of(type) : type;
  stack_.push(type, body_.constant(narrowest, 0));
}

// `value` is known to be of `type` here.
ir::Value BodyReader::narrow_to(ir::Value value, Type type) {
  if (!flow_.is_reachable() || module_.types.is_subtype(body_[value].type, type)) return value;
  if (module_.types.is_subtype(ir::non_null(body_[value].type), type))
    return flow_.append(
        body_.make(Operation::of(Op::RefAsNonNull), ir::non_null(body_[value].type), {value}));
  return flow_.append(body_.make(Operation::of_type(Op::RefCast, type), type, {value}));
}

void BodyReader::branch_on_reference(std::uint32_t depth, const ReferenceBranch& branch) {
  Frame& target = frame_at(depth);
  const ir::Value reference = stack_.pop(branch.operand);
  std::span<const Type> others = target.label_types();
  if (branch.taken != Type::Void) {
    if (others.empty() || !module_.types.is_subtype(branch.taken, others.back())) {
      stack_.reject("gives " + module_.types.name_of(branch.taken) + " to a label that takes " +
                    module_.types.describe(others));
    }
    others = others.first(others.size() - 1);
  }
  const std::span<const ir::Value> popped = stack_.pop(others);
  ir::ValueList arguments(popped.begin(), popped.end());
  stack_.push(others, arguments);
  if (flow_.is_reachable()) {
    const ir::Value condition = flow_.append(body_.make(branch.test, Type::I32, {reference}));
    const BlockId test = flow_.close(ir::Exit::If, {&condition, 1});
    FlowBuilder::Label onward;
    if (!branch.is_taken_if_true) flow_.add_edge(test, onward, {});
    flow_.add_fallthrough(test);
    if (branch.is_taken_if_true) flow_.add_edge(test, onward, {});
    if (branch.taken != Type::Void) arguments.push_back(narrow_to(reference, target.label_types().back()));
    flow_.jump(target.label, arguments);
    flow_.place(onward, {});
  }
  if (branch.not_taken != Type::Void) stack_.push(branch.not_taken, narrow_to(reference, branch.not_taken));
}

void BodyReader::branch_on_null(std::uint32_t depth, bool is_taken_if_null) {
  const Type operand = reference_on_top();
  ReferenceBranch branch{Operation::of(Op::RefIsNull), is_taken_if_null, operand};
  (is_taken_if_null ? branch.not_taken : branch.taken) = ir::non_null(operand);
  branch_on_reference(depth, branch);
}

void BodyReader::branch_on_cast(Cursor& in, bool is_taken_if_it_fits) {
  const std::uint8_t flags = in.byte();
  if (flags > (kSourceIsNullable | kTargetIsNullable)) fail("unknown flags of a cast " + hex_byte(flags));
  const std::uint32_t depth = in.u32();
  const auto read_type = [&](std::uint8_t nullable_flag) {
    const Type type = read_heap_type(in, module_.types);
    return (flags & nullable_flag) != 0 ? type : ir::non_null(type);
  };
  const Type source = read_type(kSourceIsNullable);
  const Type target = read_type(kTargetIsNullable);
  if (!module_.types.is_subtype(target, source))
    stack_.reject("casts to " + module_.types.name_of(target) + ", which is no subtype of " +
                  module_.types.name_of(source));
  const Type rest = ir::is_non_null(target) ? source : ir::non_null(source);
  branch_on_reference(depth, {Operation::of_type(Op::RefTest, target), is_taken_if_it_fits, source,
                              is_taken_if_it_fits ? target : rest, is_taken_if_it_fits ? rest : target});
}

}  // namespace reloop::wasm
