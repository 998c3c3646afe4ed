#include "intrinsics.h"

#include <llvm/IR/IntrinsicsWebAssembly.h>

#include "calls.h"
#include "floats.h"

namespace llvm2wasm {

Parts translate_intrinsic(Emitter& code, const llvm::IntrinsicInst& call) {
  namespace intrinsic = llvm::Intrinsic;
  const auto argument = [&](unsigned i) { return code.scalar(call.getArgOperand(i)); };
  const auto length = [&] { return Integer(code, call.getArgOperand(2)).resized(32).low(); };
  const auto run = [&](std::string_view instruction, std::initializer_list<Operand> operands) {
    const reloop::Value result = code.out.emit(instruction, operands);
    return call.getType()->isVoidTy() ? Parts() : Parts{result};
  };
  switch (call.getIntrinsicID()) {
    case intrinsic::assume:
    case intrinsic::donothing:
    case intrinsic::experimental_noalias_scope_decl:
    case intrinsic::invariant_end:
    case intrinsic::lifetime_start:
    case intrinsic::lifetime_end:
    case intrinsic::prefetch:
    case intrinsic::sideeffect:
    case intrinsic::var_annotation:
    case intrinsic::vaend: return {};

    case intrinsic::annotation:
    case intrinsic::expect:
    case intrinsic::expect_with_probability:
    case intrinsic::ptr_annotation:
    case intrinsic::threadlocal_address: return code.parts(call.getArgOperand(0));

    // LLVM's optimiser has answered these wherever it could.
    case intrinsic::invariant_start:
    case intrinsic::is_constant: return {0};
    case intrinsic::objectsize:
      return {llvm::cast<llvm::Constant>(call.getArgOperand(1))->isOneValue() ? 0 : -1};

    case intrinsic::memcpy:
    case intrinsic::memcpy_inline:
    case intrinsic::memmove: return run("memory.copy", {argument(0), argument(1), length()});
    case intrinsic::memset:
    case intrinsic::memset_inline: return run("memory.fill", {argument(0), argument(1), length()});
    case intrinsic::wasm_memory_size: return run("memory.size", {});
    case intrinsic::wasm_memory_grow: return run("memory.grow", {argument(1)});
    case intrinsic::ptrmask: return run("i32.and", {argument(0), argument(1)});
    case intrinsic::stacksave: return run("stack.save", {});
    case intrinsic::stackrestore: return run("stack.restore", {argument(0)});
    case intrinsic::vastart:
      return run("i32.store", {argument(0), variable_arguments(code, *call.getFunction())});
    case intrinsic::vacopy: return run("i32.store", {argument(0), code.out.emit("i32.load", {argument(1)})});

    case intrinsic::trap:
    case intrinsic::debugtrap:
    case intrinsic::ubsantrap:
      code.out.unreachable();
      code.out.enter(code.out.add_block());
      return {};
    default: break;
  }
  if (call.arg_size() > 0) {
    const llvm::Type* type = call.getArgOperand(0)->getType();
    if (type->isVectorTy()) refuse("vectors");
    const std::optional<Parts> result =
        type->isIntegerTy() ? integer_intrinsic(code, call) : float_intrinsic(code, call);
    if (result) return *result;
  }
  refuse("this intrinsic");
}

}  // namespace llvm2wasm
