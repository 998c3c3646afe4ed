// Shortens emitted code, in which no value crosses a scope's edge yet. Each step is one linear sweep.
#pragma once

#include "wasm/code.h"

namespace reloop::wasm {

// Moves a local.set that the ways into an `end` share to after it, and hands the value over as the scope's
// result.
void use_block_results(Code& code, const ir::Signature& signature);

// Leaves a value on the stack under the statements between its local.set and its one local.get.
void keep_on_stack(Code& code);

// Lets the function's own label stand for a last block, and returns instead of branching to the end.
void shorten_exits(Code& code, const ir::Signature& signature);

// Removes drops that a later branch or return makes needless, as it discards the stack anyway.
void remove_drops(Code& code);

// The steps mark instructions as removed by making them nops, and this sweeps them up.
void sweep(Code& code);

inline void remove(Instruction& instruction) { instruction = {ir::Operation::of(ir::Op::Nop)}; }

constexpr bool opens_scope(ir::Op op) { return op >= ir::Op::Block && op <= ir::Op::If; }

constexpr bool never_falls_through(ir::Op op) {
  using ir::Op;
  return op == Op::Br || op == Op::BrTable || op == Op::Return || op == Op::Unreachable ||
         op == Op::ReturnCall || op == Op::ReturnCallIndirect;
}

constexpr bool is_control(ir::Op op) {
  return (op <= ir::Op::Return && op != ir::Op::Nop) || never_falls_through(op);
}

}  // namespace reloop::wasm
