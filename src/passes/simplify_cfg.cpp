// Skips empty blocks, joins the equal edges of a switch, merges chains of blocks, and lets flatten.h turn
// small branches into straight code. Each step opens chances for the others, so they repeat, a few times at
// most.
#include "passes/helpers/edit.h"
#include "passes/helpers/flatten.h"
#include "passes/helpers/hash.h"
#include "passes/passes.h"

namespace reloop::passes {
namespace {

class EmptyBlockSkipper {
 public:
  explicit EmptyBlockSkipper(const FunctionContext& context)
      : body_(context.body), cfg_(context.analyses.cfg()) {}

  bool run() {
    find_skippable_blocks();
    if (std::find(is_skippable_.begin(), is_skippable_.end(), true) == is_skippable_.end()) return false;
    bool changed = false;
    const std::span<const BlockId> order = cfg_.order.nodes();
    // In postorder an empty block's own edge has already been sent on.
    for (auto id = order.rbegin(); id != order.rend(); ++id) {
      ir::Block& block = body_.blocks[*id];
      for (ir::Edge& edge : block.edges) {
        if (!is_skippable_[edge.to] || !is_worth_skipping(edge.to)) continue;
        const ir::Edge& onward = body_.blocks[edge.to].edges[0];
        edge.args = translate(onward.args, edge);
        edge.to = onward.to;
        changed = true;
      }
    }
    return changed;
  }

 private:
  void find_skippable_blocks() {
    is_skippable_.assign(body_.blocks.size(), false);
    for (BlockId id = 1; id < body_.blocks.size(); ++id) {
      const ir::Block& block = body_.blocks[id];
      if (!block.code.empty() || block.exit != ir::Exit::Goto || !cfg_.order.reaches(id)) continue;
      is_skippable_[id] = block.params.empty() || !are_params_read_later(id);
      for (std::uint32_t i = 0; is_skippable_[id] && i < block.params.size(); ++i) {
        position_.resize(body_.value_count(), kNone);
        position_[block.params[i]] = i;
      }
    }
  }

  // By anything but the block's own edge. For that the block must dominate its target.
  bool are_params_read_later(BlockId id) {
    const ir::Block& block = body_.blocks[id];
    const ir::Edge& edge = block.edges[0];
    const std::span<const ir::EdgeRef> incoming = cfg_.incoming[edge.to];
    if (incoming[0].from != id || (incoming.size() > 1 && !cfg_.order.retreats(incoming[1].from, edge.to)))
      return false;
    if (uses_.empty()) uses_ = count_uses(body_);
    for (const Value arg : edge.args) --uses_[arg];
    const bool any =
        std::any_of(block.params.begin(), block.params.end(), [&](Value param) { return uses_[param] != 0; });
    for (const Value arg : edge.args) ++uses_[arg];
    return any;
  }

  // A block with several predecessors makes the copies on its edge once for them all.
  [[nodiscard]] bool is_worth_skipping(BlockId id) const {
    constexpr std::size_t kMostAddedArguments = 8;
    const ir::Block& block = body_.blocks[id];
    const ir::ValueList& args = block.edges[0].args;
    if (cfg_.incoming[id].size() == 1) return true;
    return block.edges[0].to != id && args.size() <= block.params.size() + kMostAddedArguments &&
           std::none_of(args.begin(), args.end(), [&](Value arg) { return body_.is_constant(arg); });
  }

  // Only its own edge reads the parameters of a skippable block.
  [[nodiscard]] ir::ValueList translate(ir::ValueList values, const ir::Edge& edge) const {
    if (position_.empty()) return values;
    for (Value& value : values) value = position_[value] == kNone ? value : edge.args[position_[value]];
    return values;
  }

  ir::Body& body_;
  const ir::Cfg& cfg_;
  ValueMap<std::uint32_t> position_;
  ValueMap<std::uint32_t> uses_;  // once they are needed
  Worklist<bool> is_skippable_;
};

// Keeps one of each set of equal edges, and no case that goes where the default goes.
bool tidy_switch(ir::Block& block, IdSet& seen) {
  const std::uint32_t count = size_of(block.edges);
  Worklist<std::uint32_t> first(count);
  seen.reset(count);
  for (std::uint32_t i = count; i-- > 0;) {
    first[i] = seen.intern(i, hash_of(block.edges[i]), [&](std::uint32_t other) {
      return same_jump(block.edges[i], block.edges[other]);
    });
    if (first[i] != i) block.edges[first[i]].weight += block.edges[i].weight;
  }
  const bool dropped =
      std::erase_if(block.cases, [&](const ir::Case& one) { return first[one.edge] == count - 1; }) > 0;
  Worklist<std::uint32_t> renumbered(count);
  std::uint32_t kept = 0;
  for (std::uint32_t i = 0; i < count; ++i) {
    if (first[i] != i) continue;
    std::swap(block.edges[kept], block.edges[i]);
    renumbered[i] = kept++;
  }
  block.edges.truncate(kept);
  for (ir::Case& one : block.cases) one.edge = renumbered[first[one.edge]];
  return dropped || kept < count;
}

bool tidy_branches(ir::Body& body) {
  IdSet seen;
  bool changed = false;
  for (ir::Block& block : body.blocks) {
    if (block.exit == ir::Exit::Switch) changed |= tidy_switch(block, seen);
    changed |= fold_branch(body, block);
  }
  return changed;
}

// An edge to a block that only returns its parameters can return by itself, and keep the results out of
// locals. That pays for a Goto, and for a branch that would need code on its edge anyway: a new local is zero
// without any.
bool return_early(ir::Body& body) {
  const auto only_returns_params = [&](const ir::Block& block) {
    return block.exit == ir::Exit::Return && block.code.empty() && !block.params.empty() &&
           block.operands == block.params;
  };
  bool changed = false;
  for (BlockId id = size_of(body.blocks); id-- > 0;) {
    for (std::size_t i = 0; i < body.blocks[id].edges.size(); ++i) {
      ir::Edge& edge = body.blocks[id].edges[i];
      if (!only_returns_params(body.blocks[edge.to])) continue;
      BlockId returns = id;
      if (body.blocks[id].exit != ir::Exit::Goto) {
        if (!body.is_constant(edge.args[0]) || body[edge.args[0]].bits() == 0) continue;
        returns = edge.to = size_of(body.blocks);
      }
      ir::Block exit{ir::Exit::Return};
      exit.operands = std::move(edge.args);
      if (returns != id) body.add_block();
      move_exit(exit, body.blocks[returns]);
      changed = true;
    }
  }
  return changed;
}

// Leaves the absorbed blocks unreachable.
bool merge_chains(const FunctionContext& context) {
  ir::Body& body = context.body;
  const ir::Cfg& cfg = context.analyses.cfg();
  Substitution substitution;
  bool merged = false;
  for (const BlockId id : cfg.order.nodes()) {
    ir::Block& block = body.blocks[id];
    while (block.exit == ir::Exit::Goto && cfg.incoming[block.edges[0].to].size() == 1) {
      ir::Block& next = body.blocks[block.edges[0].to];
      for (std::size_t i = 0; i < next.params.size(); ++i)
        substitution.replace(next.params[i], block.edges[0].args[i]);
      if (block.name == kNone) block.name = next.name;
      block.code.append(next.code.begin(), next.code.end());
      move_exit(next, block);
      next = {};
      merged = true;
    }
  }
  substitution.apply(body);
  return merged;
}

}  // namespace

Changed simplify_cfg(const FunctionContext& context) {
  constexpr int kMostRounds = 4;
  bool any = false;
  const auto note = [&](bool changed) {
    if (changed) context.graph_changed();
    any |= changed;
    return changed;
  };
  for (int round = 0; round < kMostRounds; ++round) {
    note(merge_chains(context));
    const bool skipped = EmptyBlockSkipper(context).run();
    const bool tidied = tidy_branches(context.body);
    if (note(skipped || tidied)) note(merge_chains(context));
    if (!note(flatten_branches(context)) && !tidied) break;
  }
  note(return_early(context.body));
  if (any) note(merge_chains(context));
  if (!any) return Changed::Nothing;
  ir::remove_unreachable_blocks(context.body);
  return Changed::Graph;
}

}  // namespace reloop::passes
