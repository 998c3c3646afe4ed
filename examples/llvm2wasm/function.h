// A function's blocks and edges. They go to reloop as they are, irreducible or not, and each phi becomes a
// parameter of its block.
#pragma once

#include "symbols.h"

namespace llvm2wasm {

// Throws an error that names the function and the instruction.
void translate_function(Symbols& symbols, const llvm::Function& function, reloop::Function out);

}  // namespace llvm2wasm
