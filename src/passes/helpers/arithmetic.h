// WebAssembly's scalar arithmetic on the bits of constants. 32-bit values are zero-extended.
#pragma once

#include <optional>

#include "passes/pass.h"

namespace reloop::passes {

using ir::narrow;

// The result of an instruction with one or two operands. Nothing if it traps, if it makes a NaN (whose bits
// are the engine's to choose), or if `op` is not scalar arithmetic.
std::optional<std::uint64_t> evaluate(Op op, std::uint64_t a, std::uint64_t b);

// The same for an instruction of a body, given constants for its operands; Value::None for nothing.
Value fold_constants(Editor& edit, Value inst, std::span<const Value> constants);

}  // namespace reloop::passes
