// The branch-hint section says which way an `if` or a br_if usually goes. It is read as weights, and written
// from them. Offsets count from the start of a function's locals.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace reloop::wasm {

inline constexpr std::string_view kBranchHintSection = "metadata.code.branch_hint";

// A hint is written where one edge is this many times as heavy as the other, and read as twice that.
inline constexpr float kHintRatio = 8;

struct BranchHint {
  std::uint32_t offset;
  bool is_taken;
};

using BranchHints = std::vector<BranchHint>;

}  // namespace reloop::wasm
