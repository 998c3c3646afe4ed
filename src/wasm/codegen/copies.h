// Decides which edge arguments need a copy into their parameter's local, and where the copy runs.
#pragma once

#include "wasm/codegen/webs.h"

namespace reloop::wasm {

struct Copy {
  ir::Value web;     // the destination
  ir::Value source;  // a constant, what a handler catches, or a value in a local
  BlockId block;
  // The number of an edge of `block`. Or kNone: the copy is *hoisted*, and runs before the block branches.
  std::uint32_t edge;
};

class CopyPlanner {
 public:
  // Joins parameters and arguments into webs where it can. The copies are those that remain. If it `packs`,
  // it also joins webs that no copy relates, where one fits into the gaps of another. `odds` are the edges'
  // probabilities, or empty.
  void run(const ir::Body& body, const ir::Cfg& cfg, const StackForm& form, std::span<const float> odds,
           Webs& webs, bool packs, std::vector<Copy>& copies);

 private:
  void coalesce(std::vector<Copy>& copies);
  void join_resumed(std::span<const Copy> copies);
  void pack();
  void hoist(std::vector<Copy>& copies);
  std::size_t hoist_some(std::span<const Copy> alike, std::vector<Copy>& copies);
  [[nodiscard]] bool exists_at_branch(ir::Value source, BlockId block) const;
  bool try_to_cover(ir::Value web, BlockId from, BlockId to);
  [[nodiscard]] bool is_better_on_edge(const Copy& copy) const;

  const ir::Body* body_ = nullptr;
  const ir::Cfg* cfg_ = nullptr;
  const StackForm* form_ = nullptr;
  std::span<const float> odds_;
  Webs* webs_ = nullptr;
  graph::Dominators dominators_;
  std::vector<Copy> sorted_;
  std::vector<BlockId> covered_;  // the blocks through which the hoisted copy at hand must survive
  std::vector<bool> is_covered_;
  std::vector<std::uint32_t> hoisted_;  // for each block, the number of copies that run before its branch
  std::size_t fuel_ = 0;
};

}  // namespace reloop::wasm
