#include "calls.h"

#include "accesses.h"
#include "integer.h"

namespace llvm2wasm {
namespace {

// An integer that does not fill its words travels with zeros or with its sign in the spare bits if an
// attribute says so, and else with anything there.
bool has_spare_bits(const llvm::Type* type) {
  return type->isIntegerTy() && !type->isIntegerTy(32) && !type->isIntegerTy(64);
}

Parts as_sent(Emitter& code, const llvm::Value* value, llvm::AttributeSet attributes) {
  if (!has_spare_bits(value->getType())) return code.parts(value);
  return Integer(code, value).filled(Sign{attributes.hasAttribute(llvm::Attribute::SExt)});
}

Parts as_received(Emitter& code, llvm::Type* type, Parts value, llvm::AttributeSet attributes) {
  if (attributes.hasAttribute(llvm::Attribute::ZExt) || value.empty()) return value;
  if (has_spare_bits(type)) return Integer(code, type->getIntegerBitWidth(), value).masked();
  if (!type->isAggregateType()) return value;
  for (const auto [part, word] : llvm::zip(code.abi.parts_of(type), value)) {
    if (part.bits < 32 || (part.type == Type::I64 && part.bits < 64))
      word = code.op(part.type, "and", {word, llvm::maskTrailingOnes<std::uint64_t>(part.bits)});
  }
  return value;
}

// Collects the arguments of one call, and gives those that travel in memory their places.
class Call {
 public:
  Call(Emitter& code, const llvm::FunctionType* type) : code_(code), type_(type) {
    if (code.abi.is_returned_in_memory(result())) add({place(code.abi.size_of(result()), kLargestAlign)});
  }

  void add(const Parts& argument) { arguments_.append(argument); }

  // For `byval`: the callee gets the address of a copy.
  Operand copy(Operand source, llvm::Type* type, llvm::MaybeAlign align) {
    const std::uint32_t size = code_.abi.size_of(type);
    const Operand address = place(size, align.value_or(code_.abi.layout.getABITypeAlign(type)));
    code_.out.emit("memory.copy", {address, source, size});
    return address;
  }

  // Each lies where `va_arg` looks for it: in whole words, and aligned to its size.
  void add_variable(llvm::ArrayRef<std::pair<llvm::Type*, Parts>> rest) {
    add({rest.empty() ? 0 : place(0, kLargestAlign)});
    for (auto [type, value] : rest) {
      const std::uint32_t size = std::max(code_.abi.size_of(type), 4U);
      const llvm::Align align = type->isAggregateType() ? llvm::Align(4) : llvm::Align(size);
      if (has_spare_bits(type)) type = llvm::Type::getIntNTy(type->getContext(), 8 * size);
      store(code_, type, place(size, align), align, value);
    }
  }

  Parts call(const Symbol& callee) {
    if (callee.type != type_) return call_across_types(callee);
    return finish("call", {callee.entity});
  }

  Parts call_indirect(Operand address) {
    reloop::Operands names{code_.symbols.table, code_.symbols.signature(type_)};
    add({address});
    return finish("call_indirect", std::move(names));
  }

 private:
  static constexpr llvm::Align kLargestAlign = llvm::Align::Constant<16>();

  [[nodiscard]] llvm::Type* result() const { return type_->getReturnType(); }

  Operand place(std::uint32_t size, llvm::Align align) {
    const std::uint32_t offset = llvm::alignTo(used_, align);
    used_ = offset + size;
    return offset_address(code_, code_.call_area(used_, align), offset);
  }

  Parts finish(std::string_view instruction, reloop::Operands operands) {
    operands.insert(operands.end(), arguments_.begin(), arguments_.end());
    const reloop::Value returned = code_.out.emit(instruction, operands);
    if (code_.abi.is_returned_in_memory(result())) return load(code_, result(), arguments_[0], kLargestAlign);
    return Parts(code_.abi.parts_of(result()).size(), returned);
  }

  // Old C passes too many or too few arguments, and ignores results. Any other mismatch traps, as a call
  // through the table then does.
  Parts call_across_types(const Symbol& callee) {
    const Signature given = code_.abi.signature_of(type_);
    const Signature needed = code_.abi.signature_of(callee.type);
    const std::size_t common = std::min(given.params.size(), needed.params.size());
    if (!std::equal(given.params.data(), given.params.data() + common, needed.params.data()) ||
        (!given.results.empty() && given.results != needed.results))
      return call_indirect(code_.out.address(callee.entity));
    arguments_.resize(needed.params.size(), 0);
    return finish("call", {callee.entity});
  }

  Emitter& code_;
  const llvm::FunctionType* type_;
  llvm::SmallVector<Operand, 8> arguments_;
  std::uint32_t used_ = 0;  // bytes of the call area
};

}  // namespace

Parts translate_call(Emitter& code, const llvm::CallInst& call) {
  if (call.isInlineAsm()) refuse("inline assembly");
  if (call.isMustTailCall()) refuse("`musttail`");
  llvm::FunctionType* type = call.getFunctionType();
  const llvm::AttributeList attributes = call.getAttributes();
  Call made(code, type);
  llvm::SmallVector<std::pair<llvm::Type*, Parts>, 4> rest;
  for (unsigned i = 0; i < call.arg_size(); ++i) {
    const llvm::Value* argument = call.getArgOperand(i);
    const llvm::AttributeSet own = attributes.getParamAttrs(i);
    Parts value = as_sent(code, argument, own);
    if (own.hasAttribute(llvm::Attribute::ByVal))
      value = {made.copy(value[0], own.getByValType(), own.getAlignment())};
    if (i < type->getNumParams()) {
      made.add(value);
    } else {
      rest.emplace_back(argument->getType(), value);
    }
  }
  if (type->isVarArg()) made.add_variable(rest);

  const auto* callee = llvm::dyn_cast<llvm::GlobalValue>(call.getCalledOperand());
  const bool is_direct = callee != nullptr && callee->getValueType()->isFunctionTy();
  const Parts result = is_direct ? made.call(code.symbols.find(*callee, type))
                                 : made.call_indirect(code.scalar(call.getCalledOperand()));
  return as_received(code, call.getType(), result, attributes.getRetAttrs());
}

Parts call_runtime(Emitter& code, const std::string& name, llvm::Type* result,
                   llvm::ArrayRef<llvm::Type*> params, const Parts& arguments) {
  llvm::FunctionType* type = llvm::FunctionType::get(result, params, false);
  Call made(code, type);
  made.add(arguments);
  return made.call(code.symbols.find_runtime(name, type));
}

void receive_arguments(Emitter& code, const llvm::Function& function) {
  std::uint32_t position = code.abi.is_returned_in_memory(function.getReturnType()) ? 1 : 0;
  for (const llvm::Argument& argument : function.args()) {
    Parts value;
    while (value.size() < code.abi.parts_of(argument.getType()).size())
      value.push_back(code.out.get(code.out.param(position++)));
    const llvm::AttributeSet attributes = function.getAttributes().getParamAttrs(argument.getArgNo());
    code.define(&argument, as_received(code, argument.getType(), value, attributes));
  }
}

Operand variable_arguments(Emitter& code, const llvm::Function& function) {
  return code.out.param(code.abi.signature_of(function.getFunctionType()).params.size() - 1);
}

void translate_return(Emitter& code, const llvm::ReturnInst& exit) {
  const llvm::Value* result = exit.getReturnValue();
  if (result == nullptr) return code.out.ret();
  const Parts value = as_sent(code, result, exit.getFunction()->getAttributes().getRetAttrs());
  if (!code.abi.is_returned_in_memory(result->getType())) return code.out.ret({value.begin(), value.end()});
  store(code, result->getType(), code.out.param(0), code.abi.layout.getABITypeAlign(result->getType()),
        value);
  code.out.ret();
}

}  // namespace llvm2wasm
