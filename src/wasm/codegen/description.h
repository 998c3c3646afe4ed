// Describes a function in stack form to the engine.
#pragma once

#include "wasm/codegen/allocation.h"

namespace reloop::wasm {

struct Description {
  Graph graph;  // Its blocks have the numbers that they have in the body.
  // The engine numbers edges and handlers apart. These give the number that each has in the ir::Cfg.
  std::vector<std::uint32_t> edges;
  std::vector<std::uint32_t> handlers;
};

// `odds`, unless empty, replace the weights.
void describe(const Allocation& function, std::span<const float> odds, Description& description);

}  // namespace reloop::wasm
