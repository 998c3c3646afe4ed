// Arithmetic on `float` and `double`, and through compiler-rt and the C library on `long double`.
#pragma once

#include <llvm/IR/IntrinsicInst.h>

#include "integer.h"

namespace llvm2wasm {

// `fadd`, `fsub`, `fmul`, `fdiv` or `frem`.
Parts float_arithmetic(Emitter& code, unsigned opcode, llvm::Type* type, const Parts& a, const Parts& b);
Parts negate_float(Emitter& code, const llvm::Value* value);
Operand compare_floats(Emitter& code, const llvm::FCmpInst& comparison);

Parts resize_float(Emitter& code, const llvm::Value* value, llvm::Type* to);
Parts float_to_integer(Emitter& code, const llvm::Value* value, llvm::Type* to, Sign sign);
Parts integer_to_float(Emitter& code, const llvm::Value* value, llvm::Type* to, Sign sign);
Parts reinterpret(Emitter& code, const llvm::Value* value, llvm::Type* to);

// Nothing if it is not one of the intrinsics for floats.
std::optional<Parts> float_intrinsic(Emitter& code, const llvm::IntrinsicInst& call);

}  // namespace llvm2wasm
