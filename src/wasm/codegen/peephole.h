// Shortens emitted code, in which no value crosses a scope's edge yet. Each step is one linear sweep.
#pragma once

#include "support/table.h"
#include "wasm/codegen/code.h"

namespace reloop::wasm {

// Moves a local.set that the ways into an `end` share to after it, and hands the value over as the scope's
// result. It needs room, in the form of nops: one before each br and else, for a local.get; two before each
// end, for an else as well; and one after it, for the local.set.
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

inline bool never_falls_through(ir::Op op) { return ir::info(op).leaves; }
// Whether straight code ends here. A handler may read any local, so no store can move past a call that has
// one.
inline bool is_control(const Instruction& one) { return ir::info(one.op).is_control || one.has_handlers; }

}  // namespace reloop::wasm
