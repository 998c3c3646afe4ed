// The instructions that do not end a block, and the constant expressions, which have the same opcodes.
#pragma once

#include "emitter.h"

namespace llvm2wasm {

void translate_instruction(Emitter& code, const llvm::Instruction& instruction);

// If `value` is a constant that takes code, such as `xor (ptrtoint @a), 1`, defines it in the current block.
void expand_constant(Emitter& code, const llvm::Value* value);

}  // namespace llvm2wasm
