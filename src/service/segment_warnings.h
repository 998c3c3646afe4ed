// Finds active segments that are valid, but can hardly be what was meant.
#pragma once

#include <vector>

#include "ir/module.h"
#include "reloop/error.h"

namespace reloop::service {

// The first few segments that cannot fit their memory or table, or that overlap another.
std::vector<Error> find_misplaced_segments(const ir::Module& module);

}  // namespace reloop::service
