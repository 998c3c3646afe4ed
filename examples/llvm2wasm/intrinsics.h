// The functions that LLVM knows by name.
#pragma once

#include <llvm/IR/IntrinsicInst.h>

#include "emitter.h"

namespace llvm2wasm {

Parts translate_intrinsic(Emitter& code, const llvm::IntrinsicInst& call);

// Nothing if it is not one of the intrinsics for integers.
std::optional<Parts> integer_intrinsic(Emitter& code, const llvm::IntrinsicInst& call);

}  // namespace llvm2wasm
