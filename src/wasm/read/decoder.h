// Reads instructions, as the opcode table describes them.
#pragma once

#include "ir/module.h"
#include "wasm/read/cursor.h"

namespace reloop::wasm {

ir::Op read_opcode(Cursor& in);

// The immediates that follow `op`. Those of a block type, br_table and br_on_cast are left to the caller.
ir::Operation read_immediates(Cursor& in, ir::Op op, const ir::Module& module);

}  // namespace reloop::wasm
