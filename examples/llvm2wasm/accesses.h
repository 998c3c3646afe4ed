// Addresses, loads and stores, and the stack.
#pragma once

#include <llvm/IR/Operator.h>

#include "emitter.h"

namespace llvm2wasm {

// For a sum that cannot wrap round, which lets reloop move `offset` into a load or a store.
Operand offset_address(Emitter& code, Operand address, std::uint32_t offset);
Operand element_address(Emitter& code, const llvm::GEPOperator& element);
Operand allocate(Emitter& code, const llvm::AllocaInst& allocation);

Parts load(Emitter& code, llvm::Type* type, Operand address, llvm::Align align);
void store(Emitter& code, llvm::Type* type, Operand address, llvm::Align align, const Parts& value);

}  // namespace llvm2wasm
