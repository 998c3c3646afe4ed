// Reads all of a CFG JSON module but its functions' blocks.
#pragma once

#include "formats/read/document.h"
#include "formats/read/line.h"
#include "ir/module.h"

namespace reloop::formats {

// Fills `module`, which is empty, and `names`. Throws Failure.
void read_declarations(const Document& document, bool is_for_object, ir::Module& module, ModuleNames& names);

}  // namespace reloop::formats
