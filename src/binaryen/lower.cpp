#include "binaryen/lower.h"

#include <algorithm>
#include <span>
#include <utility>

#include "support/table.h"
#include "support/wasm_limits.h"

namespace reloop::binaryen {
namespace {

// Binaryen cannot tell the size of an expression. This cost keeps the engine from copying the client's code.
constexpr std::uint32_t kOpaqueCost = 64;
// A test costs about as much as this many entries of a table.
constexpr std::int64_t kLongestGap = 8;
constexpr std::int64_t kLongestTable = kMaxTableTargets - 1;  // without the default
// A table that starts this near 0 is padded, which is no larger than a subtraction.
constexpr std::int32_t kLongestPadding = 3;
constexpr std::size_t kLongestChain = 3;

struct Target {
  std::int32_t value;
  BlockId to;
};

// Cases near enough to each other for one table.
using Run = std::span<const Target>;

std::vector<Run> find_runs(std::span<const Target> cases) {
  std::vector<Run> runs;
  for (std::size_t first = 0, end = 1; first < cases.size(); ++end) {
    const auto distance_from = [&](std::size_t i) { return std::int64_t{cases[end].value} - cases[i].value; };
    if (end < cases.size() && distance_from(end - 1) <= kLongestGap &&
        distance_from(first) < kLongestTable - kLongestPadding) {
      continue;
    }
    runs.push_back(cases.subspan(first, end - first));
    first = end;
  }
  return runs;
}

class Lowerer {
 public:
  Lowerer(const ClientGraph& relooper, BinaryenIndex scratch, bool is_label)
      : module_(relooper.module), scratch_(scratch), is_label_(is_label), blocks_(relooper.blocks.size()) {
    nodes_.resize(blocks_.size());
  }

  void lower_block(const ClientBlock& block) {
    if (block.code && BinaryenExpressionGetId(block.code) != BinaryenNopId())
      nodes_[block.id].code = block.code;
    // Binaryen does not evaluate the value of a switch that has no branches.
    if (block.branches.empty() && !block.otherwise) return lower_dead_end(block.id);
    if (block.switch_value) return lower_switch(block);
    BlockId at = block.id;
    for (const Branch& branch : block.branches) {
      const BlockId next = &branch == &block.branches.back() ? fallback(block) : add_node();
      set_if(at, branch.condition, destination(branch), next);
      at = next;
    }
    if (block.branches.empty()) set_goto(at, fallback(block));
  }

  Lowered finish(BlockId entry) {
    Lowered lowered{.nodes = std::move(nodes_), .uses_scratch = uses_scratch_, .type = type_};
    for (const Graph::Block& block : blocks_) lowered.graph.add_block(block);
    for (const Graph::Edge& edge : edges_) lowered.graph.add_edge(edge);
    lowered.graph.set_entry(entry);
    lowered.graph.set_has_results(type_ != BinaryenTypeNone());
    return lowered;
  }

 private:
  BlockId add_node(BinaryenExpressionRef code = nullptr) {
    blocks_.emplace_back();
    nodes_.push_back({code});
    return size_of(nodes_) - 1;
  }

  void set_exit(BlockId block, Terminator terminator, BinaryenExpressionRef value = nullptr) {
    nodes_[block].value = value;
    blocks_[block] = {terminator, value || nodes_[block].code ? kOpaqueCost : 0};
  }

  void set_goto(BlockId block, BlockId to) {
    set_exit(block, Terminator::Goto);
    edges_.push_back({block, to});
  }

  void set_if(BlockId block, BinaryenExpressionRef condition, BlockId then, BlockId otherwise) {
    set_exit(block, Terminator::If, condition);
    if (operand_of_eqz(condition)) blocks_[block].negate_cost = -1;
    edges_.push_back({block, then});
    edges_.push_back({block, otherwise});
  }

  BlockId destination(const Branch& branch) {
    if (!branch.code) return branch.to;
    const BlockId node = add_node(branch.code);
    set_goto(node, branch.to);
    return node;
  }

  // A new node traps until it is given another exit.
  BlockId fallback(const ClientBlock& block) {
    return block.otherwise ? destination(*block.otherwise) : add_node();
  }

  void lower_dead_end(BlockId block) {
    const BinaryenExpressionRef code = nodes_[block].code;
    const BinaryenType type = code ? BinaryenExpressionGetType(code) : BinaryenTypeNone();
    if (type == BinaryenTypeUnreachable()) {
      set_exit(block, Terminator::Unreachable);
      // Copies of a bare `return` or `unreachable` are smaller than branches to it.
      const BinaryenExpressionId id = BinaryenExpressionGetId(code);
      const bool is_bare =
          id == BinaryenReturnId() ? !BinaryenReturnGetValue(code) : id == BinaryenUnreachableId();
      if (is_bare) blocks_[block].cost = 1;
      return;
    }
    type_ = type;
    set_exit(block, Terminator::Return,
             type == BinaryenTypeNone() ? nullptr : std::exchange(nodes_[block].code, nullptr));
  }

  // Sorted by value, with the last of equal ones.
  std::vector<Target> targets_of(const ClientBlock& block) {
    std::vector<BlockId> destinations;
    destinations.reserve(block.branches.size());
    for (const Branch& branch : block.branches) destinations.push_back(destination(branch));
    std::vector<Target> cases;
    cases.reserve(block.cases.size());
    for (auto it = block.cases.rbegin(); it != block.cases.rend(); ++it)
      cases.push_back({it->value, destinations[it->branch]});
    std::stable_sort(cases.begin(), cases.end(), [](Target a, Target b) { return a.value < b.value; });
    cases.erase(
        std::unique(cases.begin(), cases.end(), [](Target a, Target b) { return a.value == b.value; }),
        cases.end());
    return cases;
  }

  // Binaryen makes one table of any switch, and so leaves the scratch local alone. A client may count on
  // that. So tests, which read the value more than once, are only for a value that is a local already, and
  // for cases that no table could hold.
  void lower_switch(const ClientBlock& block) {
    const std::vector<Target> cases = targets_of(block);
    const std::vector<Run> runs = find_runs(cases);
    const BlockId otherwise = fallback(block);
    const BinaryenExpressionRef value = block.switch_value;
    if (runs.empty()) {
      const BlockId drop = add_node(BinaryenDrop(module_, value));
      set_goto(block.id, drop);
      return set_goto(drop, otherwise);
    }
    const bool is_local = BinaryenExpressionGetId(value) == BinaryenLocalGetId();
    const bool fits_table = cases.front().value >= 0 && cases.back().value < kLongestTable;
    if (runs.size() == 1 || (fits_table && !is_local)) return test_run(block.id, value, cases, otherwise);

    const BinaryenIndex local = is_local ? BinaryenLocalGetGetIndex(value) : scratch_;
    const BlockId search = add_node(is_local ? nullptr : BinaryenLocalSet(module_, scratch_, value));
    set_goto(block.id, search);
    const std::size_t first_edge = edges_.size();
    search_runs(search, local, runs, otherwise);
    if (local != scratch_) return;
    for (Graph::Edge& edge : std::span(edges_).subspan(first_edge)) edge.has_code = is_label_;
    uses_scratch_ = true;
  }

  // Halves the runs until a few are left, and tests those in turn.
  void search_runs(BlockId root, BinaryenIndex local, std::span<const Run> all, BlockId otherwise) {
    const auto value = [&] { return BinaryenLocalGet(module_, local, BinaryenTypeInt32()); };
    std::vector<std::pair<BlockId, std::span<const Run>>> pending = {{root, all}};
    while (!pending.empty()) {
      const auto [at, runs] = pending.back();
      pending.pop_back();
      const std::size_t half = runs.size() > kLongestChain ? runs.size() / 2 : 1;
      const BlockId rest = runs.size() > half ? add_node() : otherwise;
      if (runs.size() > half) pending.emplace_back(rest, runs.subspan(half));
      if (half == 1) {
        test_run(at, value(), runs.front(), rest);
        continue;
      }
      const BlockId below = add_node();
      pending.emplace_back(below, runs.first(half));
      const BinaryenExpressionRef pivot = i32_const(module_, runs[half].front().value);
      set_if(at, BinaryenBinary(module_, BinaryenLtSInt32(), value(), pivot), below, rest);
    }
  }

  void test_run(BlockId at, BinaryenExpressionRef value, Run run, BlockId otherwise) {
    const std::int32_t lowest = run.front().value;
    if (run.size() == 1) return set_if(at, subtract(module_, value, lowest), otherwise, run.front().to);

    const std::uint32_t base = lowest > 0 && lowest <= kLongestPadding ? 0 : lowest;
    set_exit(at, Terminator::Switch, subtract(module_, value, base));
    // Case i has edge i, and the default comes after them.
    std::vector<std::uint32_t>& table = nodes_[at].table;
    table.assign(run.back().value - base + 1, size_of(run));
    for (std::uint32_t i = 0; i < run.size(); ++i) {
      table[run[i].value - base] = i;
      edges_.push_back({at, run[i].to});
    }
    edges_.push_back({at, otherwise});
  }

  BinaryenModuleRef module_;
  BinaryenIndex scratch_;
  bool is_label_;
  bool uses_scratch_ = false;
  std::vector<Graph::Block> blocks_;
  std::vector<Graph::Edge> edges_;
  std::vector<Node> nodes_;
  BinaryenType type_ = BinaryenTypeUnreachable();
};

}  // namespace

Lowered lower(const ClientGraph& relooper, BlockId entry, BinaryenIndex scratch, bool is_label) {
  // Only the blocks that the entry reaches are lowered, so that no other decides the type of the whole.
  Lowerer lowerer(relooper, scratch, is_label);
  std::vector<bool> is_reached(relooper.blocks.size());
  std::vector<BlockId> pending;
  const auto reach = [&](BlockId block) {
    if (!is_reached[block]) pending.push_back(block);
    is_reached[block] = true;
  };
  for (reach(entry); !pending.empty();) {
    const ClientBlock& block = relooper.blocks[pending.back()];
    pending.pop_back();
    lowerer.lower_block(block);
    for (const Branch& branch : block.branches) reach(branch.to);
    if (block.otherwise) reach(block.otherwise->to);
  }
  return lowerer.finish(entry);
}

}  // namespace reloop::binaryen
