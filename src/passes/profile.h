// Edge profiles: counters that a run fills, and the weights that a later compile takes from them. Both work
// on the module as it was read, so a profile holds at every -O level.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/module.h"

namespace reloop::passes {

// The export that gives the profile, as (i32) -> i64: at 0 the fingerprint, at 1 the number of counts, and
// from 2 on the counts.
inline constexpr std::string_view kProfileExport = "reloop_profile";

struct Profile {
  std::uint64_t fingerprint = 0;
  std::vector<std::uint64_t> counts;  // one for each edge of each if and switch
};

// Both throw Failure.
void instrument(ir::Module& module);
void apply_profile(ir::Module& module, const Profile& profile);

}  // namespace reloop::passes
