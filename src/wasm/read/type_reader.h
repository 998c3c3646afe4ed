// Reads types: where they are used, and where they are defined.
#pragma once

#include "ir/type_store.h"
#include "wasm/read/cursor.h"

namespace reloop::wasm {

ir::Type read_value_type(Cursor& in, const ir::TypeStore& types);
ir::Type read_reference_type(Cursor& in, const ir::TypeStore& types);
// Gives the nullable reference to it.
ir::Type read_heap_type(Cursor& in, const ir::TypeStore& types);
bool read_mutability(Cursor& in);

// One entry of the type section.
void read_type_group(Cursor& in, ir::TypeStore& types);

}  // namespace reloop::wasm
