// Where several blocks end with the same instructions and go to the same places, moves that ending to one new
// block. An operand in which they differ becomes a parameter of it.
//
// Blocks are sorted into a trie by their instructions, last first. Each node is a set of blocks with a common
// tail, and the nodes that save most are taken. That is done for each kind of Match.
// A path of the trie splits only a few times, so it takes O(N log N).
#include "passes/helpers/cost.h"
#include "passes/helpers/queries.h"
#include "passes/helpers/tails.h"
#include "passes/passes.h"

namespace reloop::passes {
namespace {

enum class Match : std::uint8_t {
  Exact,     // the operands must be equal
  Siblings,  // they may differ, and only the two arms of one If are compared
  Loose,     // they may differ
};

// The block whose If alone leads to this one, or kNone.
BlockId branch_to(const FunctionContext& context, BlockId id) {
  const std::span<const ir::EdgeRef> incoming = context.analyses.cfg().incoming[id];
  return incoming.size() == 1 && context.body.blocks[incoming[0].from].exit == ir::Exit::If ? incoming[0].from
                                                                                            : kNone;
}

bool can_share_ending(ir::Exit exit, Goal goal) {
  switch (exit) {
    case ir::Exit::Goto:
    case ir::Exit::Return:
    case ir::Exit::Unreachable: return true;
    case ir::Exit::If: return goal != Goal::Speed;  // A processor predicts separate branches separately.
    case ir::Exit::Switch:
    case ir::Exit::TailCall:
    case ir::Exit::Try:
    case ir::Exit::Throw: break;
  }
  return false;
}

bool may_share_tail(const FunctionContext& context, BlockId id, Match match) {
  const ir::Block& block = context.body.blocks[id];
  if (!can_share_ending(block.exit, context.goal)) return false;
  const auto is_join = [&](const ir::Edge& edge) {
    return context.analyses.cfg().incoming[edge.to].size() > 1;
  };
  return std::all_of(block.edges.begin(), block.edges.end(), is_join) &&
         (match != Match::Siblings || branch_to(context, id) != kNone);
}

class TailMerger {
 public:
  TailMerger(const FunctionContext& context, const Tails& tails, Match match)
      : context_(context), body_(context.body), cfg_(context.analyses.cfg()), tails_(tails), match_(match) {}

  bool run(std::span<BlockId> blocks) {
    nodes_.push_back({blocks});
    split(0, 0);
    for (std::uint32_t node = 1; node < nodes_.size(); ++node) grow(node);
    for (std::uint32_t node = size_of(nodes_); node-- > 1;) {
      nodes_[nodes_[node].parent].saved_below += std::max(nodes_[node].saved, nodes_[node].saved_below);
    }
    bool merged = false;
    for (Node& node : std::span<Node>(nodes_).subspan(1)) {
      node.is_merged = nodes_[node.parent].is_merged;
      if (node.is_merged || node.saved <= node.saved_below) continue;
      merge(node.blocks, node.best_depth);
      node.is_merged = merged = true;
    }
    return merged;
  }

 private:
  struct Node {
    std::span<BlockId> blocks;
    std::uint32_t parent = 0;
    std::uint32_t splits = 0;
    std::uint32_t depth = 0;  // they agree this far
    std::uint32_t best_depth = 0;
    std::int64_t saved = 0;
    std::int64_t saved_below = 0;
    bool is_merged = false;
  };

  enum class Kind : std::uint8_t { Same, Inner, Mixed };

  struct Column {
    Kind kind;            // Inner: each block makes the operand at the same depth
    std::uint32_t depth;  // the least at which one of them makes it
  };

  // Blocks of different loops stay apart, or a loop could gain an entry.
  [[nodiscard]] std::uint32_t key(BlockId id, std::uint32_t depth) const {
    const ir::Block& block = body_.blocks[id];
    Hash hash;
    if (depth > 0) {
      hash.add(body_[tails_.inst(id, depth)]);
    } else {
      hash.add(std::uint64_t{index_of(block.exit)} << 32 | loop_of(id));
      for (const ir::Edge& edge : block.edges) hash.add(edge.to);
      if (match_ == Match::Siblings) hash.add(branch_to(context_, id));
    }
    for (std::uint32_t i = match_ != Match::Exact ? 0 : tails_.column_count(id, depth); i-- > 0;) {
      const Value value = tails_.operand(id, depth, i);
      hash.add(tails_.depth_in(id, value) == kNone ? index_of(value) : kNone);
    }
    return hash.value();
  }

  // Whether nothing would be left of the two arms of an If, so that simplify-cfg can turn it into a select.
  [[nodiscard]] bool empties_diamond(std::span<const BlockId> blocks, std::uint32_t depth) const {
    return blocks.size() == 2 && branch_to(context_, blocks[0]) != kNone &&
           branch_to(context_, blocks[0]) == branch_to(context_, blocks[1]) &&
           body_.blocks[blocks[0]].code.size() == depth && body_.blocks[blocks[1]].code.size() == depth;
  }

  [[nodiscard]] graph::LoopId loop_of(BlockId id) const { return context_.analyses.loops().loop_of(id); }

  [[nodiscard]] bool agree(BlockId a, BlockId b, std::uint32_t depth) const {
    if (depth > 0) return tails_.agree(a, b, depth);
    const ir::Block& x = body_.blocks[a];
    const ir::Block& y = body_.blocks[b];
    return x.exit == y.exit && loop_of(a) == loop_of(b) &&
           std::equal(x.edges.begin(), x.edges.end(), y.edges.begin(),
                      [](const ir::Edge& p, const ir::Edge& q) { return p.to == q.to; });
  }

  // Gives a node a child for each set of its blocks that agree at `depth`.
  void split(std::uint32_t parent, std::uint32_t depth) {
    const std::span<BlockId> blocks = nodes_[parent].blocks;
    keyed_.clear();
    for (const BlockId id : blocks)
      keyed_.push_back(std::uint64_t{depth == 0 || tails_.reaches(id, depth) ? key(id, depth) : kNone} << 32 |
                       id);
    std::sort(keyed_.begin(), keyed_.end());
    for (std::size_t i = 0; i < blocks.size(); ++i) blocks[i] = static_cast<BlockId>(keyed_[i]);
    for (std::size_t first = 0, end = 0; first < blocks.size() && keyed_[first] >> 32 != kNone; first = end) {
      for (end = first + 1; end < blocks.size() && keyed_[end] >> 32 == keyed_[first] >> 32 &&
                            agree(blocks[first], blocks[end], depth);)
        ++end;
      if (end - first > 1)
        nodes_.push_back({blocks.subspan(first, end - first), parent, nodes_[parent].splits + 1, depth});
    }
  }

  void grow(std::uint32_t index) {
    constexpr std::uint32_t kMostSplits = 8;
    Node& node = nodes_[index];
    const BlockId first = node.blocks[0];
    const auto goes_on = [&](BlockId id) {
      const std::uint32_t depth = node.depth + 1;
      return tails_.reaches(id, depth) && agree(first, id, depth) &&
             (match_ != Match::Exact || key(first, depth) == key(id, depth));
    };
    while (std::all_of(node.blocks.begin(), node.blocks.end(), goes_on)) ++node.depth;
    choose_depth(node);
    if (node.blocks.size() > 2 && node.splits < kMostSplits) split(index, node.depth + 1);
  }

  [[nodiscard]] Column classify(std::span<const BlockId> blocks, std::uint32_t depth,
                                std::uint32_t index) const {
    const Value first = tails_.operand(blocks[0], depth, index);
    bool is_same = true;
    std::uint32_t least = kNone;
    std::uint32_t greatest = 0;
    for (const BlockId id : blocks) {
      const Value value = tails_.operand(id, depth, index);
      is_same &= value == first;
      least = std::min(least, tails_.depth_in(id, value));
      greatest = std::max(greatest, tails_.depth_in(id, value));
    }
    if (is_same) return {Kind::Same, kNone};
    return {least == greatest && least != kNone ? Kind::Inner : Kind::Mixed, least};
  }

  // What a parameter for this column adds. A value that is already in a local can often stay in it.
  [[nodiscard]] std::int64_t param_bytes(std::span<const BlockId> blocks, std::uint32_t depth,
                                         std::uint32_t index) const {
    std::int64_t bytes = kLocalBytes;
    for (const BlockId id : blocks) {
      const Value value = tails_.operand(id, depth, index);
      bytes += body_.is_constant(value) || tails_.is_stacked(id, value) ? kLocalBytes : 0;
    }
    return bytes;
  }

  // What the branches and scopes gain if the blocks give up this much. The new block needs a scope, unless
  // it takes over that of its successor. A block that is left empty needs none any more.
  [[nodiscard]] std::int64_t structure_gain(std::span<const BlockId> blocks, std::uint32_t depth,
                                            int params) const {
    // The `if` and `else` go, and a select of one byte stands for the two sets and the get of a parameter.
    if (params <= 1 && empties_diamond(blocks, depth))
      return kScopeBytes + 1 + params * (3 * kLocalBytes - 1);
    const ir::Block& first = body_.blocks[blocks[0]];
    const auto count = static_cast<std::int64_t>(blocks.size());
    std::int64_t gain = -kScopeBytes;
    if (first.edges.empty()) gain -= count;
    if (first.exit == ir::Exit::If) gain += (count - 1) * kBranchBytes;
    if (first.exit == ir::Exit::Goto && cfg_.incoming[first.edges[0].to].size() == blocks.size()) gain = 0;
    for (const BlockId id : blocks)
      gain += params == 0 && body_.blocks[id].code.size() == depth ? kScopeBytes : 0;
    return gain;
  }

  void choose_depth(Node& node) {
    const auto copies = static_cast<std::int64_t>(node.blocks.size()) - 1;
    const BlockId first = node.blocks[0];
    // What changes on reaching each depth: the bytes saved, and the number of parameters.
    changes_.assign(node.depth + 2, {});
    std::uint32_t deepest = node.depth;
    std::int64_t saved = 0;
    int params = 0;
    for (std::uint32_t depth = 0; depth <= deepest; ++depth) {
      if (depth > 0) saved += copies * operation_bytes(body_[tails_.inst(first, depth)]);
      for (std::uint32_t i = 0; i < tails_.column_count(first, depth); ++i) {
        const Column column = classify(node.blocks, depth, i);
        const Value value = tails_.operand(first, depth, i);
        const bool is_argument = depth == 0 && i >= body_.blocks[first].operands.size();
        if (column.kind == Kind::Same) {
          if (body_.is_constant(value) || !is_argument)
            saved += copies * (push_bytes(body_, value) + (is_argument ? kLocalBytes : 0));
          continue;
        }
        const std::int64_t bytes = is_argument ? 0 : param_bytes(node.blocks, depth, i);
        const int counts = is_argument && !body_.is_constant(value) && column.kind == Kind::Mixed ? 0 : 1;
        saved -= bytes;
        params += counts;
        if (column.kind == Kind::Mixed) {
          deepest = std::min(deepest, column.depth - 1);
        } else if (column.depth <= node.depth) {
          changes_[column.depth].first +=
              bytes + (is_argument || !tails_.is_stacked(first, value) ? copies * kLocalBytes : 0);
          changes_[column.depth].second -= counts;
        }
      }
      saved += changes_[depth].first;
      params += changes_[depth].second;
      const std::int64_t total = saved + structure_gain(node.blocks, depth, params);
      if (total > node.saved && (depth > 0 || saved > 0 || body_.blocks[first].exit != ir::Exit::Goto)) {
        node.saved = total;
        node.best_depth = depth;
      }
    }
  }

  // The first block gives its tail to the new one.
  void merge(std::span<const BlockId> blocks, std::uint32_t length) {
    Editor& edit = context_.edit;
    const BlockId merged = edit.add_block(body_.blocks[blocks[0]].name);
    std::vector<ir::Edge> edges(blocks.size(), {merged});
    for (std::uint32_t depth = 0; depth <= length; ++depth) {
      for (std::uint32_t i = 0; i < tails_.column_count(blocks[0], depth); ++i) {
        const Column column = classify(blocks, depth, i);
        if (column.kind == Kind::Same || column.depth <= length) continue;
        ir::ValueList args;
        for (std::size_t k = 0; k < blocks.size(); ++k)
          edges[k].args.push_back(args.push_back(tails_.operand(blocks[k], depth, i)));
        const Type type = common_type(context_.module.types, body_, args);
        tails_.set_operand(edit, blocks[0], depth, i, edit.add_param(merged, type, body_[args[0]].variable));
      }
    }
    tails_.merge_positions(edit, blocks, length);
    edit.move_code(blocks[0], body_.blocks[blocks[0]].code.size() - length, merged);
    edit.set_ending(merged, edit.take_ending(blocks[0]));
    for (const BlockId id : blocks.subspan(1)) edit.truncate_code(id, body_.blocks[id].code.size() - length);
    for (std::size_t k = 0; k < blocks.size(); ++k) edit.set_goto(blocks[k], std::move(edges[k]));
  }

  const FunctionContext& context_;
  const ir::Body& body_;
  const ir::Cfg& cfg_;
  const Tails& tails_;
  Match match_;
  List<Node, 16> nodes_;  // each after its parent; the first is the root
  Worklist<std::uint64_t> keyed_;
  List<std::pair<std::int64_t, int>, 16> changes_;
};

}  // namespace

void merge_tails(const FunctionContext& context) {
  std::optional<Tails> tails;
  for (const Match match : {Match::Exact, Match::Siblings, Match::Loose}) {
    Worklist<BlockId> blocks;
    for (BlockId id = 1; id < context.body.blocks.size(); ++id) {
      if (may_share_tail(context, id, match)) blocks.push_back(id);
    }
    // In a loop the jump to a shared tail, and the operands that it is handed, cost time on every turn.
    if (blocks.size() >= 2 && context.goal == Goal::Speed) {
      const graph::LoopForest& loops = context.analyses.loops();
      blocks.erase_if([&](BlockId id) { return loops.loop_of(id) != graph::LoopForest::kRoot; });
    }
    if (blocks.size() < 2) continue;
    if (!tails) tails.emplace(context.body);
    if (!TailMerger(context, *tails, match).run(blocks)) continue;
    tails.reset();
    context.edit.finish();
  }
}

}  // namespace reloop::passes
