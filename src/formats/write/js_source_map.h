#pragma once

#include "formats/write/javascript.h"

namespace reloop::formats {

// The source map of JavaScript with these marks. What no mark with a position holds maps to nothing.
std::string js_source_map(std::string_view text, std::span<const JsOutput::Mark> marks);

}  // namespace reloop::formats
