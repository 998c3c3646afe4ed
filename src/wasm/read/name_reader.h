// Reads the name section.
#pragma once

#include <string_view>
#include <vector>

#include "ir/module.h"
#include "wasm/read/cursor.h"

namespace reloop::wasm {

struct Name {
  std::uint32_t index;
  std::string_view text;  // in the input
};

using NameList = std::vector<Name>;

// Names the module and its parts, and fills `locals`, which has a list for each function. Names of labels
// are skipped, since none survives. After a Failure, the names read so far stay.
void read_names(Cursor in, ir::Module& module, std::vector<NameList>& locals);

}  // namespace reloop::wasm
