// Reads the `types` of a CFG JSON document.
#pragma once

#include "formats/read/line.h"

namespace reloop::formats {

// Fills `store`, which is empty, and the names of types and fields. Throws Failure.
void read_type_declarations(Json list, ir::TypeStore& store, ModuleNames& names);

// Whether a reference would not mean a declared type by this name, as `(ref any)` does not.
bool is_reserved_type_name(std::string_view name);

}  // namespace reloop::formats
