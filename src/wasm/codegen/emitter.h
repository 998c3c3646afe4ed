// Turns the engine's plan for a function into instructions.
#pragma once

#include "wasm/codegen/description.h"

namespace reloop::wasm {

// Fills code.instructions, code.tables and code.clauses, and adds the label variable to code.locals. Leaves
// the nops that use_block_results needs.
void emit(const Allocation& function, const Description& description, const Plan& plan, Code& code);

}  // namespace reloop::wasm
