// WebAssembly's scalar arithmetic on the bits of constants. 32-bit values are zero-extended.
#pragma once

#include <optional>

#include "passes/pass.h"

namespace reloop::passes {

// The result of an instruction with one or two operands. Nothing if it traps, if it makes a NaN (whose bits
// are the engine's to choose), or if `op` is not scalar arithmetic.
std::optional<std::uint64_t> evaluate(Op op, std::uint64_t a, std::uint64_t b);

// The same for an instruction of a body, given constants for its operands; Value::None for nothing.
Value fold_constants(ir::Body& body, Value inst, std::span<const Value> constants);

// The opcodes of i64 and f64 repeat those of i32 and f32, so one rule can serve both widths. These two
// convert comparisons and arithmetic; they leave other opcodes as they are.
Op narrow(Op op);
Op widen(Op op);

// The integer comparison that gives the same answer for swapped operands.
Op mirrored(Op comparison);

}  // namespace reloop::passes
