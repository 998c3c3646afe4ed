#pragma once

#include "wasm/branch_hints.h"
#include "wasm/read/cursor.h"

namespace reloop::wasm {

// For each function, its hints in order of offset. Throws Failure.
std::vector<BranchHints> read_branch_hints(Cursor section, std::size_t function_count);

}  // namespace reloop::wasm
