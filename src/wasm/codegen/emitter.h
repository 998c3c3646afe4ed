// The engine's client: describes a function in stack form as a graph, and turns the plan into instructions.
#pragma once

#include "wasm/codegen/locals.h"

namespace reloop::wasm {

// A function once its values have their places.
struct Allocation {
  const ir::Body& body;
  const ir::Cfg& cfg;
  const StackForm& form;
  const LiveRanges& live;
  Webs& webs;
  const LocalAllocator& locals;
  Buckets<Copy>& copies;  // by edge number, and then the hoisted ones by block

  [[nodiscard]] std::span<Copy> copies_on(std::uint32_t edge) const { return copies[edge]; }
  [[nodiscard]] std::span<Copy> copies_hoisted_to(BlockId block) const {
    return copies[size_of(cfg.graph.targets) + block];
  }
};

// Blocks and edges keep their numbers. `odds`, unless empty, replace the weights.
void describe(const Allocation& function, std::span<const float> odds, Graph& graph);

// Fills code.instructions and code.tables, and adds the label variable to code.locals. Leaves the nops that
// use_block_results needs.
void emit(const Allocation& function, const Plan& plan, Code& code);

}  // namespace reloop::wasm
