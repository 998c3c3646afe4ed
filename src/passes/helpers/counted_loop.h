#pragma once

#include "passes/helpers/regions.h"

namespace reloop::passes {

// Whether an innermost loop is sure to end: on each turn a counter takes a step, and is tested against a
// limit that the loop does not change.
bool is_counted(const ir::Body& body, const Regions& regions, const Region& region, const HeaderEdges& edges);

}  // namespace reloop::passes
