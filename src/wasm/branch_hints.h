// The branch-hint section says which way an `if` or a br_if usually goes. It is read as weights, and written
// from them. Offsets count from the start of a function's locals.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/module.h"
#include "wasm/cursor.h"

namespace reloop::wasm {

inline constexpr std::string_view kBranchHintSection = "metadata.code.branch_hint";

// A hint is written where one edge is this many times as heavy as the other, and read as twice that.
inline constexpr float kHintRatio = 8;

struct BranchHint {
  std::uint32_t offset;
  bool is_taken;
};

using BranchHints = std::vector<BranchHint>;

// For each function, its hints in order of offset. Throws Failure.
std::vector<BranchHints> read_branch_hints(Cursor section, std::size_t function_count);

// Whether any weight was given. Ask before the passes, which add up the weights of edges that they merge.
bool has_weights(const ir::Module& module);

}  // namespace reloop::wasm
