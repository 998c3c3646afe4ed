// Finds the functions that are equal once equal callees are taken for one, however long the chain of calls.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "reloop/engine.h"

namespace reloop::passes {

struct FunctionShape {
  std::uint32_t code =
      kNone;  // the same for functions that differ only in their callees; kNone if it is unique
  std::vector<std::uint32_t> callees;  // one for each call, in order
};

// For each function, one of its class of twins: the same one for the whole class.
std::vector<std::uint32_t> find_twin_classes(std::span<const FunctionShape> shapes);

}  // namespace reloop::passes
