// Skips empty blocks, joins the equal edges of a switch, merges chains of blocks, and lets flatten.h turn
// small branches into straight code. Each step opens chances for the others, so they repeat, a few times at
// most.
#include "passes/helpers/flatten.h"
#include "passes/helpers/hash.h"
#include "passes/helpers/queries.h"
#include "passes/passes.h"

namespace reloop::passes {
namespace {

class EmptyBlockSkipper {
 public:
  explicit EmptyBlockSkipper(const FunctionContext& context)
      : body_(context.body), edit_(context.edit), cfg_(context.analyses.cfg()) {}

  bool run() {
    find_skippable_blocks();
    if (std::find(is_skippable_.begin(), is_skippable_.end(), true) == is_skippable_.end()) return false;
    bool changed = false;
    const std::span<const BlockId> order = cfg_.order.nodes();
    // In postorder an empty block's own edge has already been sent on.
    for (auto id = order.rbegin(); id != order.rend(); ++id) {
      for (std::uint32_t i = 0; i < body_.blocks[*id].edges.size(); ++i) {
        const ir::Edge& edge = body_.blocks[*id].edges[i];
        if (!is_skippable_[edge.to] || !is_worth_skipping(edge.to)) continue;
        const ir::Edge& onward = body_.blocks[edge.to].edges[0];
        edit_.set_edge({*id, i}, {onward.to, edge.weight, translate(onward.args, edge)});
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

  const ir::Body& body_;
  Editor& edit_;
  const ir::Cfg& cfg_;
  ValueMap<std::uint32_t> position_;
  ValueMap<std::uint32_t> uses_;  // once they are needed
  Worklist<bool> is_skippable_;
};

// Keeps one of each set of equal edges, and no case that goes where the default goes.
bool tidy_switch(Editor& edit, BlockId id, IdSet& seen) {
  const ir::Block& block = edit.body().blocks[id];
  const std::uint32_t count = size_of(block.edges);
  Worklist<std::uint32_t> twin(count);  // for each edge, the last that is equal
  bool has_twins = false;
  seen.reset(count);
  for (std::uint32_t i = count; i-- > 0;) {
    twin[i] = seen.intern(i, hash_of(block.edges[i]),
                          [&](std::uint32_t other) { return same_jump(block.edges[i], block.edges[other]); });
    has_twins |= twin[i] != i;
  }
  const auto goes_to_default = [&](const ir::Case& one) { return twin[one.edge] == count - 1; };
  if (!has_twins && std::none_of(block.cases.begin(), block.cases.end(), goes_to_default)) return false;

  ir::Ending tidy = edit.take_ending(id);
  for (std::uint32_t i = count; i-- > 0;) {
    if (twin[i] != i) tidy.edges[twin[i]].weight += tidy.edges[i].weight;
  }
  std::erase_if(tidy.cases, goes_to_default);
  Worklist<std::uint32_t> renumbered(count);
  std::uint32_t kept = 0;
  for (std::uint32_t i = 0; i < count; ++i) {
    if (twin[i] != i) continue;
    std::swap(tidy.edges[kept], tidy.edges[i]);
    renumbered[i] = kept++;
  }
  tidy.edges.truncate(kept);
  for (ir::Case& one : tidy.cases) one.edge = renumbered[twin[one.edge]];
  edit.set_ending(id, std::move(tidy));
  return true;
}

bool tidy_branches(Editor& edit) {
  const ir::Body& body = edit.body();
  IdSet seen;
  bool changed = false;
  for (BlockId id = 0; id < body.blocks.size(); ++id) {
    if (body.blocks[id].exit == ir::Exit::Switch) changed |= tidy_switch(edit, id, seen);
    if (const ir::Edge* const edge = decided_edge(body, body.blocks[id])) {
      edit.set_goto(id, *edge);
      changed = true;
    }
  }
  return changed;
}

// An edge to a block that only returns its parameters can return by itself, and keep the results out of
// locals. That pays for a Goto, and for a branch that would need code on its edge anyway: a new local is zero
// without any.
bool return_early(Editor& edit) {
  const ir::Body& body = edit.body();
  const auto only_returns_params = [&](const ir::Block& block) {
    return block.exit == ir::Exit::Return && block.code.empty() && !block.params.empty() &&
           block.operands == block.params;
  };
  bool changed = false;
  for (BlockId id = size_of(body.blocks); id-- > 0;) {
    for (std::uint32_t i = 0; i < body.blocks[id].edges.size(); ++i) {
      if (body.blocks[id].is_handler(i) || !only_returns_params(body.blocks[body.blocks[id].edges[i].to]))
        continue;
      const ir::Edge edge = body.blocks[id].edges[i];
      BlockId returns = id;
      if (body.blocks[id].exit != ir::Exit::Goto) {
        if (!body.is_constant(edge.args[0]) || body[edge.args[0]].is_zero()) continue;
        returns = edit.add_block();
        edit.set_edge({id, i}, {returns, edge.weight});
      }
      edit.at(body.blocks[edge.to].position,
              [&] { edit.set_ending(returns, ir::Ending::returning(edge.args)); });
      changed = true;
    }
  }
  return changed;
}

bool has_call(const ir::Body& body, const ir::Block& block) {
  return std::any_of(block.code.begin(), block.code.end(),
                     [&](Value inst) { return ir::info(body[inst].op).family == ir::Family::Call; });
}

// Leaves the absorbed blocks unreachable.
bool merge_chains(const FunctionContext& context) {
  const ir::Body& body = context.body;
  Editor& edit = context.edit;
  const ir::Cfg& cfg = context.analyses.cfg();
  bool merged = false;
  for (const BlockId id : cfg.order.nodes()) {
    const ir::Block& block = body.blocks[id];
    while (block.exit == ir::Exit::Goto && cfg.incoming[block.edges[0].to].size() == 1) {
      const BlockId next = block.edges[0].to;
      // Handlers would come to cover the earlier call too.
      if (!body.blocks[next].tags.empty() && has_call(body, block)) break;
      const ir::ValueList& params = body.blocks[next].params;
      for (std::size_t i = 0; i < params.size(); ++i) edit.replace(params[i], block.edges[0].args[i]);
      if (block.name == kNone) edit.set_name(id, body.blocks[next].name);
      edit.move_code(next, 0, id);
      edit.set_ending(id, edit.take_ending(next));
      edit.clear_block(next);
      merged = true;
    }
  }

  return merged;
}

}  // namespace

void simplify_cfg(const FunctionContext& context) {
  constexpr int kMostRounds = 4;
  bool any = false;
  // Lets the next step see what this one did.
  const auto finish = [&](bool changed) {
    context.edit.finish();
    any |= changed;
    return changed;
  };
  for (int round = 0; round < kMostRounds; ++round) {
    finish(merge_chains(context));
    const bool skipped = EmptyBlockSkipper(context).run();
    const bool tidied = tidy_branches(context.edit);
    if (finish(skipped || tidied)) finish(merge_chains(context));
    if (!finish(flatten_branches(context)) && !tidied) break;
  }
  finish(return_early(context.edit));
  if (!any) return;
  finish(merge_chains(context));
  context.edit.remove_unreachable_blocks();
}

}  // namespace reloop::passes
