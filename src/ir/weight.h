#pragma once

#include <algorithm>

namespace reloop::ir {

// Passes add weights up. Below this cap, the sum over all the edges of a function is still a finite float.
inline float capped_weight(double weight) { return static_cast<float>(std::min(weight, 1e30)); }

}  // namespace reloop::ir
