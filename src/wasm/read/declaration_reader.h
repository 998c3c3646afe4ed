// Reads and validates the sections that declare a module's parts: all but the code, the data count and custom
// sections.
#pragma once

#include "ir/module.h"
#include "wasm/binary.h"
#include "wasm/read/cursor.h"

namespace reloop::wasm {

// Adds the section's content to `module`, which holds that of the sections before it.
void read_declarations(Section id, Cursor& in, ir::Module& module);

}  // namespace reloop::wasm
