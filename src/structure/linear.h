#pragma once

#include "structure/dominance.h"
#include "structure/nesting.h"

namespace reloop::structure {

// The linear algorithm: places the vertices of a reducible graph.
void lay_out_by_dominators(const Nesting& nesting, Dominance& dominance, Layout& layout);

}  // namespace reloop::structure
