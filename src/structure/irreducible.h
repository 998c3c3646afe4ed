#pragma once

#include "structure/stages.h"

namespace reloop::structure {

// Gives every loop one entry, by copies or a dispatcher, and brings the order and the nesting up to date.
// Throws Failure if Irreducible::Split passes its limit.
void make_reducible(Stages& stages, const EngineOptions& options, const Recorder& recorder);

}  // namespace reloop::structure
