// Reads the source map of a module, version 3.
#pragma once

#include <string_view>

#include "ir/positions.h"

namespace reloop::formats {

// Throws a Failure that names the place in `text`.
ir::MarkedOffsets read_source_map(std::string_view text, std::size_t module_bytes);

}  // namespace reloop::formats
