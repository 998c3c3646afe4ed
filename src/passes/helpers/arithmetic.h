// WebAssembly's scalar arithmetic on the bits of constants. 32-bit values are zero-extended.
#pragma once

#include <array>
#include <optional>

#include "passes/pass.h"

namespace reloop::passes {

// The result of an instruction with one or two operands. Nothing if it traps, if it makes a NaN (whose bits
// are the engine's to choose), or if `op` is not scalar arithmetic.
std::optional<std::uint64_t> evaluate(Op op, std::uint64_t a, std::uint64_t b);

// The same for an instruction of a body, given constants for its operands; Value::None for nothing.
Value fold_constants(ir::Body& body, Value inst, std::span<const Value> constants);

// The opcodes of i64 and f64 repeat those of i32 and f32, so one rule can serve both widths.
// A run of 32-bit opcodes, and the start of the matching 64-bit run.
struct Twins {
  Op first;
  Op last;
  Op wide;
};

inline constexpr Twins kTwins[] = {{Op::I32Eqz, Op::I32GeU, Op::I64Eqz},
                                   {Op::I32Clz, Op::I32Rotr, Op::I64Clz},
                                   {Op::F32Eq, Op::F32Ge, Op::F64Eq},
                                   {Op::F32Abs, Op::F32Copysign, Op::F64Abs}};

inline constexpr auto kNarrowOps = [] {
  std::array<Op, index_of(Op::Result) + 1> ops{};
  for (std::uint32_t op = 0; op < ops.size(); ++op) ops[op] = static_cast<Op>(op);
  for (const Twins& run : kTwins) {
    for (std::uint32_t i = 0; i <= index_of(run.last) - index_of(run.first); ++i)
      ops[index_of(run.wide) + i] = static_cast<Op>(index_of(run.first) + i);
  }
  return ops;
}();

// These two convert comparisons and arithmetic, and leave other opcodes as they are.
inline Op narrow(Op op) { return kNarrowOps[index_of(op)]; }
Op widen(Op op);

// The integer comparison that gives the same answer for swapped operands.
Op mirrored(Op comparison);

}  // namespace reloop::passes
