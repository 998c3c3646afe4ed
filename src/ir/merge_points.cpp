// A variable's live range and its iterated frontier can each be as large as the function, and so be quadratic
// over all variables. They are seldom both, so a short live range is used where there is one.
#include "ir/merge_points.h"

#include <algorithm>
#include <optional>

#include "ir/frontier.h"
#include "support/failure.h"

namespace reloop::ir {
namespace {

struct VariableInBlock {
  std::uint32_t variable;
  BlockId block;
};

class MergePointFinder {
 public:
  MergePointFinder(const Body& body, const Cfg& cfg, const graph::Dominators& dominators,
                   const graph::DominatorPreorder& preorder)
      : cfg_(cfg), dominators_(dominators), preorder_(preorder), marks_(body.blocks.size()) {
    Worklist<VariableInBlock> writes;
    Worklist<VariableInBlock> reads;
    Worklist<Marks> last(body.variables.size());  // here the marks are blocks
    for (BlockId block = 0; block < body.blocks.size(); ++block) {
      for (const Value value : body.blocks[block].code) {
        const Inst& inst = body[value];
        if (inst.op != Op::LocalGet && inst.op != Op::LocalSet) continue;
        Marks& seen = last[inst.local()];
        if (seen.written == block || (inst.op == Op::LocalGet && seen.live == block)) continue;
        (inst.op == Op::LocalSet ? seen.written : seen.live) = block;
        (inst.op == Op::LocalSet ? writes : reads).push_back({inst.local(), block});
      }
    }
    group(writes, size_of(body.variables), writers_);
    group(reads, size_of(body.variables), readers_);
  }

  std::span<const BlockId> find(std::uint32_t variable) {
    const auto writers = writers_[variable];
    const auto readers = readers_[variable];
    if (readers.empty() || writers.empty()) return {};
    const auto sees_the_write = [&](BlockId reader) {
      return reader != writers[0] && preorder_.dominates(writers[0], reader);
    };
    if (writers.size() == 1 && std::all_of(readers.begin(), readers.end(), sees_the_write)) return {};
    if (find_short_live_range(variable)) {
      live_.erase_if([&](BlockId block) { return cfg_.incoming[block].size() < 2; });
      return live_;
    }
    if (!frontier_) frontier_.emplace(cfg_, dominators_, preorder_);
    return frontier_->of(writers, least_live_depth(variable));
  }

 private:
  struct Marks {
    std::uint32_t written = kNone;
    std::uint32_t live = kNone;
  };

  static void group(const Worklist<VariableInBlock>& pairs, std::uint32_t variables,
                    Buckets<BlockId>& blocks) {
    blocks.fill(variables, [&](const auto& add) {
      for (const auto& [variable, block] : pairs) add(variable, block);
    });
  }

  // A variable that is written in a block above all its readers is live only below that block.
  [[nodiscard]] std::uint32_t least_live_depth(std::uint32_t variable) const {
    const graph::Ancestry& tree = dominators_.tree();
    BlockId above = dominators_.immediate(readers_[variable][0]);
    for (const BlockId reader : readers_[variable]) {
      if (reader == 0) return 0;
      above = tree.common_ancestor(above, dominators_.immediate(reader));
    }
    std::uint32_t depth = 0;
    for (const BlockId writer : writers_[variable]) {
      if (preorder_.dominates(writer, above)) depth = std::max(depth, tree.depth(writer) + 1);
    }
    return depth;
  }

  // Fills live_ with the blocks that the variable is live into, unless they are many for its accesses.
  bool find_short_live_range(std::uint32_t variable) {
    std::size_t fuel = 32 + 8 * (writers_[variable].size() + readers_[variable].size());
    for (const BlockId block : writers_[variable]) marks_[block].written = variable;
    live_.assign(readers_[variable].begin(), readers_[variable].end());
    for (const BlockId block : live_) marks_[block].live = variable;
    for (std::size_t i = 0; i < live_.size(); ++i) {
      const auto incoming = cfg_.incoming[live_[i]];
      if (incoming.size() > fuel) return false;
      fuel -= incoming.size();
      for (const EdgeRef edge : incoming) {
        Marks& marks = marks_[edge.from];
        if (marks.written == variable || marks.live == variable) continue;
        marks.live = variable;
        live_.push_back(edge.from);
      }
    }
    return true;
  }

  const Cfg& cfg_;
  const graph::Dominators& dominators_;
  const graph::DominatorPreorder& preorder_;
  Buckets<BlockId> writers_;
  Buckets<BlockId> readers_;  // those that read before they write
  Worklist<Marks> marks_;     // for each block, the variable at hand if it is written in it, or live into it
  Worklist<BlockId> live_;
  std::optional<IteratedFrontier> frontier_;
};

}  // namespace

Buckets<std::uint32_t> find_merge_points(const Body& body, const Cfg& cfg,
                                         const graph::Dominators& dominators,
                                         const graph::DominatorPreorder& preorder, std::uint32_t max_merges) {
  Worklist<VariableInBlock> points;
  if (cfg.graph.targets.size() >= cfg.graph.size()) {  // a tree has no merges
    // SSA form itself can be quadratic, and each of these takes about a hundred bytes.
    const std::uint64_t most = max_merges + std::uint64_t{16} * body.value_count();
    MergePointFinder finder(body, cfg, dominators, preorder);
    for (std::uint32_t variable = 0; variable < body.variables.size(); ++variable) {
      for (const BlockId block : finder.find(variable)) points.push_back({variable, block});
      if (points.size() > most) {
        fail("its variables meet in more than " + std::to_string(most) +
             " places, the limit for code of its size; split the function, or raise the limit with "
             "--max-merges");
      }
    }
  }
  Buckets<std::uint32_t> variables;
  variables.fill(cfg.graph.size(), [&](const auto& add) {
    for (const auto& [variable, block] : points) add(block, variable);
  });
  return variables;
}

}  // namespace reloop::ir
