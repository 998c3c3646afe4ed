// Both sides of a call, as clang's C ABI has them.
#pragma once

#include "emitter.h"

namespace llvm2wasm {

Parts translate_call(Emitter& code, const llvm::CallInst& call);
// Calls a function of the C library or of compiler-rt. `arguments` has the parts of them all.
Parts call_runtime(Emitter& code, const std::string& name, llvm::Type* result,
                   llvm::ArrayRef<llvm::Type*> params, const Parts& arguments);

// Defines the function's arguments.
void receive_arguments(Emitter& code, const llvm::Function& function);
// The address of its variable arguments.
Operand variable_arguments(Emitter& code, const llvm::Function& function);
void translate_return(Emitter& code, const llvm::ReturnInst& exit);

}  // namespace llvm2wasm
