// The words of WebAssembly's proposals that reloop lacks, which must not be taken for typing mistakes.
#pragma once

#include <string_view>

#include "formats/read/json.h"

namespace reloop::formats {

// Each throws a Failure that names the feature, if the word belongs to one.
void refuse_missing_instruction(Json source, std::string_view word);
void refuse_missing_type(Json source, std::string_view word);

}  // namespace reloop::formats
