// Reads instructions, as the opcode table describes them.
#pragma once

#include "ir/operation.h"
#include "wasm/read/cursor.h"

namespace reloop::wasm {

ir::Op read_opcode(Cursor& in);

// The immediates that follow `op`. Those of a block type and of br_table are left to the caller.
ir::Operation read_immediates(Cursor& in, ir::Op op);

}  // namespace reloop::wasm
