#pragma once

#include "wasm/codegen/locals.h"

namespace reloop::wasm {

// A function once its values have their places.
struct Allocation {
  const ir::Module& module;
  const ir::Body& body;
  const ir::Cfg& cfg;
  const StackForm& form;
  const LiveRanges& live;
  Webs& webs;
  const LocalAllocator& locals;
  Buckets<Copy>& copies;  // by edge number, and then the hoisted ones by block

  [[nodiscard]] std::uint32_t local_of(ir::Value value) const {
    return locals.local_of_web(webs.find(value));
  }
  // The bytes that negating the condition of an If adds.
  [[nodiscard]] std::int8_t negate_cost(BlockId block) const {
    const Item last = form.items[form.blocks[block].exit - 1];
    if (last.kind != Item::Compute) return 1;
    const ir::Op op = body[last.value].op;
    if (op == ir::Op::I32Eqz) return -1;
    return ir::negated_comparison(op) ? 0 : 1;
  }
  [[nodiscard]] std::span<Copy> copies_on(std::uint32_t edge) const { return copies[edge]; }
  [[nodiscard]] std::span<Copy> copies_hoisted_to(BlockId block) const {
    return copies[size_of(cfg.graph.targets) + block];
  }
};

}  // namespace reloop::wasm
