// SSA form turns one `x = y` before ten branches into ten arguments. If y cannot share x's local, a copy on
// each edge would be far larger than the input. So copies of one value into one web are hoisted to a block
// that dominates them, as long as the web's local is free from there to their edges.
#include "wasm/codegen/copies.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace reloop::wasm {

void CopyPlanner::run(const ir::Body& body, const ir::Cfg& cfg, const StackForm& form,
                      std::span<const float> odds, Webs& webs, bool packs, std::vector<Copy>& copies) {
  body_ = &body;
  cfg_ = &cfg;
  form_ = &form;
  odds_ = odds;
  webs_ = &webs;
  copies.clear();
  coalesce(copies);
  if (packs) pack();
  for (Copy& copy : copies) copy.web = webs.find(copy.web);
  if (!copies.empty()) hoist(copies);
}

// The values of one variable come first: they had one place in the input, so they can have one now.
void CopyPlanner::coalesce(std::vector<Copy>& copies) {
  const ir::Body& body = *body_;
  for (const BlockId block : cfg_->order.nodes()) {
    std::uint32_t number = cfg_->graph.first_edge[block];
    for (const ir::Edge& edge : body.blocks[block].edges) {
      for (std::size_t i = 0; i < edge.args.size(); ++i) {
        const ir::Value param = body.blocks[edge.to].params[i];
        const ir::Value arg = edge.args[i];
        if (form_->uses[param] == 0) continue;
        // A value that exists only for this parameter may as well be kept in a local of the parameter's type.
        if (form_->uses[arg] == 1 && body[arg].op != ir::Op::Param) webs_->widen(arg, body[param].type);
        const bool one_variable = body[param].variable == body[arg].variable && body[arg].variable != kNone;
        if (!one_variable || !webs_->try_join(param, arg)) copies.push_back({param, arg, block, number});
      }
      ++number;
    }
  }
  std::erase_if(copies, [&](const Copy& copy) {
    return !body.is_blockless(copy.source) && webs_->try_join(copy.web, copy.source);
  });
  join_resumed(copies);
}

// A switch that resumes a function brings one constant to many parameters of one variable. In one web they
// need one copy, or none if it is the first zero, and one local.
void CopyPlanner::join_resumed(std::span<const Copy> copies) {
  const ir::Body& body = *body_;
  std::map<std::tuple<BlockId, std::uint32_t, ir::Value>, ir::Value> first;
  for (const Copy& copy : copies) {
    const std::uint32_t variable = body[copy.web].variable;
    if (body.blocks[copy.block].exit != ir::Exit::Switch || variable == kNone) continue;
    webs_->try_join(first.try_emplace({copy.block, variable, copy.source}, copy.web).first->second, copy.web);
  }
}

// In a chain of clean-ups each web is live at its step and at its clean-up, and lies within the one before.
// The linear scan sees no gaps, and would give each a local.
void CopyPlanner::pack() {
  constexpr std::size_t kTries = 16;
  std::map<ir::Type, std::vector<ir::Value>> recent;
  for (const BlockId block : cfg_->order.nodes()) {
    for (const ir::Value param : body_->blocks[block].params) {
      if (form_->uses[param] == 0) continue;
      std::vector<ir::Value>& open = recent[(*body_)[param].type];
      if (std::any_of(open.begin(), open.end(), [&](ir::Value web) { return webs_->try_join(web, param); }))
        continue;
      if (open.size() == kTries) open.erase(open.begin());
      open.push_back(param);
    }
  }
}

void CopyPlanner::hoist(std::vector<Copy>& copies) {
  dominators_.compute(cfg_->graph, cfg_->order);
  is_covered_.assign(body_->blocks.size(), false);
  hoisted_.assign(body_->blocks.size(), 0);
  fuel_ = 16 * form_->items.size() + 100'000;
  sorted_.swap(copies);
  copies.clear();
  const auto key = [&](const Copy& copy) {
    return std::tuple(copy.web, copy.source, form_->blocks[copy.block].begin, copy.edge);
  };
  std::sort(sorted_.begin(), sorted_.end(), [&](const Copy& a, const Copy& b) { return key(a) < key(b); });
  for (std::size_t first = 0, end = 0; first < sorted_.size();) {
    const Copy& copy = sorted_[first];
    while (end < sorted_.size() && sorted_[end].web == copy.web && sorted_[end].source == copy.source) ++end;
    first += hoist_some(std::span(sorted_).subspan(first, end - first), copies);
  }
}

// Adds one copy that serves the first few of `alike`, and returns how many.
std::size_t CopyPlanner::hoist_some(std::span<const Copy> alike, std::vector<Copy>& copies) {
  const Copy& first = alike.front();
  const auto at_exit = [&](BlockId block) {
    return Range{form_->blocks[block].branch, form_->blocks[block].exit + 1};
  };
  // Each hoisted copy holds a local across the branch, and runs whichever of a switch's many edges is taken.
  constexpr std::uint32_t kMostHoisted = 256;
  const auto has_room = [&](BlockId block) {
    return hoisted_[block] < kMostHoisted && exists_at_branch(first.source, block) &&
           !webs_->overlaps(first.web, at_exit(block));
  };
  BlockId home = first.block;
  std::size_t served = has_room(home) ? 1 : 0;
  covered_.clear();
  for (; served != 0 && served < alike.size(); ++served) {
    const BlockId above = dominators_.tree().common_ancestor(home, alike[served].block);
    const std::size_t before = covered_.size();
    if (has_room(above) && try_to_cover(first.web, above, home) &&
        try_to_cover(first.web, above, alike[served].block)) {
      home = above;
      continue;
    }
    for (; covered_.size() > before; covered_.pop_back()) is_covered_[covered_.back()] = false;
    break;
  }
  if (served == 0 || (served == 1 && is_better_on_edge(first))) {
    copies.push_back(first);
    return 1;
  }
  ++hoisted_[home];
  webs_->add(first.web, at_exit(home));
  for (const BlockId block : covered_) {
    is_covered_[block] = false;
    webs_->add(first.web, {form_->blocks[block].begin, form_->blocks[block].exit + 1});
  }
  copies.push_back({first.web, first.source, home, kNone});
  return served;
}

// A copy that is hoisted into a block with handlers runs before the call, which has then given no result.
bool CopyPlanner::exists_at_branch(ir::Value source, BlockId block) const {
  const ir::Block& at = body_->blocks[block];
  return !body_->is_caught(source) && (at.tags.empty() || body_->producer(source) != at.code.back());
}

// Covers the blocks on the paths from the end of `from` to the end of `to`, which it dominates, unless the
// web is live in one of them.
bool CopyPlanner::try_to_cover(ir::Value web, BlockId from, BlockId to) {
  std::size_t next = covered_.size();
  const auto cover = [&](BlockId block) {
    if (block == from || is_covered_[block]) return;
    is_covered_[block] = true;
    covered_.push_back(block);
  };
  for (cover(to); next < covered_.size(); ++next) {
    const BlockId block = covered_[next];
    const auto incoming = cfg_->incoming[block];
    if (incoming.size() > fuel_) return false;
    fuel_ -= incoming.size();
    if (webs_->overlaps(web, {form_->blocks[block].begin, form_->blocks[block].exit + 1})) return false;
    for (const ir::EdgeRef edge : incoming) cover(edge.from);
  }
  return true;
}

// A conditional edge with code needs an `if` where a br_if would do. But the short side of a triangle has one
// anyway, and its `else` can hand the value over on the stack. And a cold edge is worth the `if`.
bool CopyPlanner::is_better_on_edge(const Copy& copy) const {
  constexpr float kCold = 1.0F / 16;
  const ir::Exit exit = body_->blocks[copy.block].exit;
  if (exit == ir::Exit::If && !odds_.empty() && odds_[copy.edge] < kCold) return true;
  const BlockId to = cfg_->graph.targets[copy.edge];
  // Handlers whose edges have no code of their own can share a landing, and so a try_table.
  const ir::Block& block = body_->blocks[copy.block];
  if (!block.tags.empty())
    return !block.is_handler(copy.edge - cfg_->graph.first_edge[copy.block]) ||
           cfg_->incoming[to].size() == 1;
  const bool is_triangle = cfg_->incoming[to].size() == 2 && dominators_.immediate(to) == copy.block &&
                           body_->blocks[to].params.size() == 1 &&
                           !cfg_->order.retreats(cfg_->incoming[to][1].from, to);
  return exit == ir::Exit::Goto || cfg_->incoming[to].size() == 1 || (exit == ir::Exit::If && is_triangle);
}

}  // namespace reloop::wasm
