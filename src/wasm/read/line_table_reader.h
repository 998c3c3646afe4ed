// Reads the line tables of DWARF 2 to 5.
#pragma once

#include "ir/positions.h"
#include "wasm/read/debug_info.h"

namespace reloop::wasm {

// `code` is the content of the code section. Throws a Failure for a damaged table.
ir::MarkedOffsets read_line_table(const DebugSections& sections, const DebugInfo& info, const Cursor& code);

}  // namespace reloop::wasm
