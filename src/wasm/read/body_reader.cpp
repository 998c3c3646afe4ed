#include "wasm/read/body_reader.h"

#include <utility>

#include "wasm/read/decoder.h"

namespace reloop::wasm {

ir::Body& BodyReader::read(Cursor in, const ir::Signature& signature, const NameList& local_names,
                           std::span<const BranchHint> hints, std::span<const ir::Mark> marks) {
  const std::size_t start = in.offset();
  std::size_t offset = start;
  const auto read_code = [&] {
    locals_.read(in, module_.types, body_, signature.params);
    flow_.start(body_);
    is_set_.clear();
    newly_set_.clear();
    handlers_.clear();
    saw_older_exceptions_ = false;
    stack_.floor = {};
    stack_.clear_to_floor(false);
    frames_.assign(1, {.results = signature.results});
    for (const ir::Type type : signature.params) body_.add_param(0, type);
    for (std::uint32_t i = 0; i < signature.params.size(); ++i) {
      assign(i, body_.blocks[0].params[i]);
      is_set(i) = true;
    }
    while (!frames_.empty()) {
      offset = in.offset();
      is_taken_.reset();
      for (; !hints.empty() && hints[0].offset <= offset - start; hints = hints.subspan(1)) {
        if (hints[0].offset == offset - start) is_taken_ = hints[0].is_taken;
      }
      for (; !marks.empty() && marks[0].offset <= offset; marks = marks.subspan(1))
        body_.start_position(marks[0].position);
      read_instruction(in);
    }
  };
  locating(offset, read_code);
  leave(ir::Exit::Return, stack_.pop(signature.results));
  body_.start_position(ir::Position::None);
  in.finish("function");
  handlers_.finish(body_);
  for (const Name& local : local_names) locals_.set_name(local.index, local.text);
  return body_;
}

void BodyReader::read_instruction(Cursor& in) {
  using ir::Op;
  const Op op = stack_.user = read_opcode(in);
  switch (op) {
    case Op::Nop: return;
    case Op::Unreachable: return leave(ir::Exit::Unreachable, {});
    case Op::Block:
    case Op::Loop:
    case Op::If: return open_frame(op, in);
    case Op::Try: saw_older_exceptions_ = true; return open_frame(op, in);
    case Op::TryTable: open_frame(op, in); return read_clauses(in);
    case Op::Catch: return start_catch(checked_tag(in.u32()));
    case Op::CatchAll: return start_catch(ir::kAnyTag);
    case Op::Delegate: return delegate(in.u32());
    case Op::Rethrow: return rethrow(in.u32());
    case Op::Throw:
    case Op::ThrowRef: compute(read_immediates(in, op, module_)); return end_with_throw();
    case Op::Call:
    case Op::CallRef:
    case Op::CallIndirect: compute(read_immediates(in, op, module_)); return cover_call();
    case Op::Else: return start_else();
    case Op::End: return end_frame();
    case Op::Br: return branch(in.u32());
    case Op::BrIf: return branch_if(in.u32());
    case Op::BrTable: return branch_table(in);
    case Op::BrOnNull:
    case Op::BrOnNonNull: return branch_on_null(in.u32(), op == Op::BrOnNull);
    case Op::BrOnCast:
    case Op::BrOnCastFail: return branch_on_cast(in, op == Op::BrOnCast);
    case Op::Return: return branch(size_of(frames_) - 1);
    case Op::ReturnCall:
    case Op::ReturnCallRef:
    case Op::ReturnCallIndirect: return tail_call(read_immediates(in, op, module_));
    case Op::Drop: stack_.pop(OperandStack::kAnyType); return;
    case Op::Select:
    case Op::SelectTyped: return select(read_immediates(in, op, module_));
    case Op::LocalGet: return get_local(in.u32());
    case Op::LocalSet:
    case Op::LocalTee: return set_local(in.u32(), op == Op::LocalTee);
    case Op::I32Const:
    case Op::I64Const:
    case Op::F32Const:
    case Op::F64Const:
    case Op::V128Const: return push_constant(read_immediates(in, op, module_));
    case Op::RefNull: return push_null(read_immediates(in, op, module_).named_type());
    case Op::RefIsNull:
    case Op::RefAsNonNull:
    case Op::AnyConvertExtern:
    case Op::ExternConvertAny: return take_reference(op);
    default: return compute(read_immediates(in, op, module_));
  }
}

void BodyReader::push_constant(const ir::Operation& operation) {
  const ir::Value constant = body_.constant(operation);
  stack_.push(body_[constant].type, constant);
}

bool& BodyReader::is_set(std::uint32_t variable) {
  if (variable >= is_set_.size()) is_set_.resize(2 * body_.variables.size());
  return is_set_[variable];
}

RELOOP_FLATTEN void BodyReader::get_local(std::uint32_t local) {
  const std::uint32_t variable = locals_.variable(local);
  const ir::Type type = body_.variables[variable].type;
  if (ir::is_non_null(type) && !is_set(variable))
    fail("uninitialized local " + std::to_string(local) + ": it cannot be null, and is not yet set");
  ir::Value value = flow_.known().find(variable);
  if ((value == ir::Value::None || context_.keeps_every_read) && flow_.is_reachable()) {
    value = flow_.append(body_.make(ir::Operation::of(ir::Op::LocalGet, variable), type));
    flow_.known().note(variable, value);
  }
  stack_.push(type, value);
}

void BodyReader::assign(std::uint32_t variable, ir::Value value) {
  flow_.append(body_.make(ir::Operation::of(ir::Op::LocalSet, variable), ir::Type::Void, {value}));
  flow_.known().note(variable, value);
}

RELOOP_FLATTEN void BodyReader::set_local(std::uint32_t local, bool keeps_operand) {
  const std::uint32_t variable = locals_.variable(local);
  const ir::Type type = body_.variables[variable].type;
  const ir::Value value = stack_.pop(type);
  if (ir::is_non_null(type) && !std::exchange(is_set(variable), true)) newly_set_.push_back(variable);
  if (flow_.is_reachable()) assign(variable, value);
  if (keeps_operand) stack_.push(type, value);
}

void BodyReader::select(const ir::Operation& operation) {
  ir::Type type = operation.op == ir::Op::SelectTyped ? operation.named_type() : OperandStack::kAnyType;
  if (operation.op == ir::Op::Select) {
    type = stack_.type_at(1) == OperandStack::kAnyType ? stack_.type_at(2) : stack_.type_at(1);
    if (ir::is_reference(type)) stack_.reject("of references must state its type");
  }
  emit(ir::Operation::of(ir::Op::Select), {&type, 1}, stack_.pop(std::array{type, type, ir::Type::I32}));
}

[[gnu::noinline]] void BodyReader::check_in_module(const ir::Operation& operation) const {
  if (auto cause = ir::check_immediates(module_, operation)) fail(std::move(*cause));
  if (operation.op == ir::Op::RefFunc && !context_.declared_functions[operation.function()]) {
    fail("undeclared function reference: no export, global or element segment names function " +
         std::to_string(operation.function()));
  }
  const ir::Immediate immediate = ir::info(operation.op).immediate;
  const bool names_data = immediate == ir::Immediate::Data || immediate == ir::Immediate::DataMemory ||
                          immediate == ir::Immediate::TypeData;
  if (names_data && !context_.has_data_count) {
    fail(std::string(ir::info(operation.op).name) + " needs a data count section");
  }
}

RELOOP_FLATTEN void BodyReader::compute(const ir::Operation& operation) {
  if (ir::info(operation.op).immediate != ir::Immediate::None) check_in_module(operation);
  const ir::Typing typing = ir::typing_of(module_, operation);
  emit(operation, typing.results(), stack_.pop(typing));
}

void BodyReader::tail_call(const ir::Operation& operation) {
  compute(operation);
  const std::vector<ir::Type>& found = ir::callee_signature(module_, operation).results;
  const std::span<const ir::Type> expected = frames_.front().results;
  if (!module_.types.are_subtypes(found, expected)) {
    stack_.reject("returns " + module_.types.describe(found) + " instead of " +
                  module_.types.describe(expected));
  }
  leave(ir::Exit::TailCall, {});
}

void BodyReader::emit(const ir::Operation& operation, std::span<const ir::Type> results,
                      std::span<const ir::Value> operands) {
  if (!flow_.is_reachable()) return stack_.push(results, {});
  if (results.size() == 1)
    return stack_.push(results[0], flow_.append(body_.make(operation, results[0], operands)));
  const ir::Value inst = flow_.append(body_.make(operation, results, operands));
  for (std::uint32_t i = 0; i < results.size(); ++i) stack_.push(results[i], ir::Body::result(inst, i));
}

}  // namespace reloop::wasm
