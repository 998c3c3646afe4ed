// Reads instructions, as the opcode table describes them.
#pragma once

#include "ir/opcode.h"
#include "wasm/cursor.h"

namespace reloop::wasm {

// The next opcode and its immediates. Those of a block type and of br_table are left to the caller.
ir::Operation read_operation(Cursor& in);

}  // namespace reloop::wasm
