#pragma once

#include "structure/layout.h"
#include "structure/recorder.h"

namespace reloop::structure {

// Records the tree of shapes that a layout stands for: the one that the classic algorithm makes.
void record_shapes(const Layout& layout, const Recorder& recorder);

}  // namespace reloop::structure
