// Rewrites each switch into tests and tables. A switch that is left is a br_table: its value is an i32, and
// its cases are few enough to list from 0.
//
// Runs of cases that lie close together become a table. A binary search by weight narrows these clusters down
// to a few, which are then tried one after another.
//
// Processors predict tests far better than the jump through a table. So where speed counts, the likely runs
// are tested for first, and a switch that few tests settle on average gets no table at all.
#include "passes/passes.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "ir/weight.h"
#include "passes/helpers/cost.h"
#include "passes/helpers/growth.h"
#include "passes/helpers/irreducible_loops.h"
#include "passes/helpers/switch_runs.h"
#include "support/wasm_limits.h"

namespace reloop::passes {
namespace {

using ir::Edge;

struct Cluster {
  std::span<const Run> runs;  // one is tested for; more make a table
  double weight;
};

// This many clusters are tried one after another.
constexpr std::size_t kChainLength = 3;

// A run with this share of a switch's weight gets a test before the rest.
constexpr double kDominantForSize = 0.75;
constexpr double kDominantForSpeed = 0.5;

double weight_of(std::span<const Run> runs) {
  return std::accumulate(runs.begin(), runs.end(), 0.0,
                         [](double sum, const Run& run) { return sum + run.weight; });
}

bool has_dominant_run(const SwitchRuns& runs, double share) {
  if (runs.source == WeightSource::None || runs.runs.size() <= kChainLength) return false;
  const double least = share * (weight_of(runs.runs) + runs.default_weight);
  return std::any_of(runs.runs.begin(), runs.runs.end(), [&](const Run& run) { return run.weight >= least; });
}

class SwitchLowering {
 public:
  SwitchLowering(Editor& edit, BlockId block, SwitchRuns& runs)
      : edit_(edit),
        body_(edit.body()),
        block_(block),
        value_(body_.blocks[block].operands[0]),
        type_(body_[value_].type),
        position_(body_.blocks[block].position),
        edges_(edit.take_ending(block).edges),
        default_(edges_.back()),
        table_edge_(edges_.size(), kNone),
        switch_(runs),
        runs_(runs.runs),
        source_(runs.source) {
    default_.weight = runs.default_weight;
  }

  // A slot of a table is one byte, and a test or another table about this many.
  static constexpr std::uint64_t kTestBytes = 10;

  void run_as_chain() {
    for (const Run& run : runs_) clusters_.push_back({{&run, 1}, run.weight});
    edit_.at(position_, [&] { chain(block_, clusters_); });
  }

  void run(double dominant_share) {
    edit_.at(position_, [&] { lower(dominant_share); });
  }

 private:
  void lower(double dominant_share) {
    if (runs_.empty()) return edit_.set_goto(block_, default_);
    if (has_dominant_run(switch_, dominant_share)) test_heaviest_run_first();
    find_clusters();
    if (clusters_.size() > kChainLength && !default_.args.empty()) {  // assign the arguments in one place
      const BlockId shared = add_block();
      edit_.set_goto(shared, default_);
      default_ = {shared, default_.weight, {}};
    }
    search();
  }

  void test_heaviest_run_first() {
    const double total = weight_of(runs_) + default_.weight;
    const auto hottest = std::max_element(runs_.begin(), runs_.end(),
                                          [](const Run& a, const Run& b) { return a.weight < b.weight; });

    const BlockId rest = add_block();
    test(block_, *hottest, {rest, static_cast<float>(total - hottest->weight), {}});
    block_ = rest;
    runs_.erase(hottest);
  }

  void find_clusters() {
    if (runs_.size() > kChainLength &&
        distance(runs_.front().low, runs_.back().high) <
            std::min<std::uint64_t>(kTestBytes * runs_.size(), kMaxTableTargets - 4)) {
      return add_cluster(runs_);
    }
    const auto is_long = [](const Run& run) { return distance(run.low, run.high) > 2 * kTestBytes; };
    for (std::size_t first = 0, end = 1; first < runs_.size(); first = end++) {
      while (end < runs_.size() && !is_long(runs_[first]) && !is_long(runs_[end]) &&
             distance(runs_[end - 1].high, runs_[end].low) <= kTestBytes &&
             distance(runs_[first].low, runs_[end].high) < kMaxTableTargets - 4) {
        ++end;
      }
      add_cluster(std::span(runs_).subspan(first, end - first));
    }
  }

  void add_cluster(std::span<const Run> runs) {
    // V8 takes time for each br_table in proportion to the nesting around it, which only a huge function has.
    constexpr std::size_t kHugeFunction = 20'000;
    const bool shuns_table = type_ == ir::Type::I64 || body_.blocks.size() > kHugeFunction ||
                             distance(runs.front().low, runs.back().high) > kTestBytes / 2;
    if (runs.size() > 2 || !shuns_table) return clusters_.push_back({runs, weight_of(runs)});
    for (const Run& run : runs) clusters_.push_back({{&run, 1}, run.weight});
  }

  void search() {
    std::vector<double> before{0};  // the weight before each cluster
    const double least = (weight_of(runs_) + 1e-9) / static_cast<double>(clusters_.size()) / 16;
    for (const Cluster& cluster : clusters_) before.push_back(before.back() + cluster.weight + least);

    std::vector<std::tuple<BlockId, std::ptrdiff_t, std::ptrdiff_t>> pending{
        {block_, 0, std::ssize(clusters_)}};
    while (!pending.empty()) {
      const auto [block, first, end] = pending.back();
      pending.pop_back();
      if (static_cast<std::size_t>(end - first) <= kChainLength) {
        chain(block, std::span(clusters_).subspan(first, end - first));
        continue;
      }
      const double half = (before[first] + before[end]) / 2;
      const auto middle =
          std::lower_bound(before.begin() + first + 1, before.begin() + end - 1, half) - before.begin();
      const Edge below{add_block(), static_cast<float>(before[middle] - before[first]), {}};
      const Edge above{add_block(), static_cast<float>(before[end] - before[middle]), {}};
      branch(block, compare(block, Op::I32LtS, Op::I64LtS, value_, clusters_[middle].runs[0].low), below,
             above);
      pending.emplace_back(above.to, middle, end);
      pending.emplace_back(below.to, first, middle);
    }
  }

  void chain(BlockId block, std::span<Cluster> clusters) {
    if (source_ != WeightSource::None) {
      std::stable_sort(clusters.begin(), clusters.end(),
                       [](const Cluster& a, const Cluster& b) { return a.weight > b.weight; });
    }
    double rest = default_.weight;
    for (const Cluster& cluster : clusters) rest += cluster.weight;
    for (const Cluster& cluster : clusters) {
      rest = std::max(rest - cluster.weight, 0.0);
      const Edge otherwise =
          &cluster == &clusters.back() ? default_ : Edge{add_block(), static_cast<float>(rest), {}};
      if (cluster.runs.size() == 1) {
        test(block, cluster.runs[0], otherwise);
      } else {
        table(block, cluster, otherwise);
      }
      block = otherwise.to;
    }
  }

  void test(BlockId block, const Run& run, const Edge& otherwise) {
    const Edge match{edges_[run.edge].to, static_cast<float>(run.weight), edges_[run.edge].args};
    if (run.low != run.high) {
      const Value offset = subtract(block, run.low);
      const auto last = static_cast<std::int64_t>(distance(run.low, run.high));
      branch(block, compare(block, Op::I32LeU, Op::I64LeU, offset, last), match, otherwise);
    } else if (run.low == 0) {
      const Op is_zero = type_ == ir::Type::I32 ? Op::I32Eqz : Op::I64Eqz;
      branch(block, edit_.append(block, ir::Operation::of(is_zero), ir::Type::I32, {value_}), match,
             otherwise);
    } else {
      branch(block, compare(block, Op::I32Eq, Op::I64Eq, value_, run.low), match, otherwise);
    }
  }

  // A value in a hole of the table goes on to `otherwise` too, where it matches nothing.
  void table(BlockId block, const Cluster& cluster, const Edge& otherwise) {
    constexpr std::int64_t kSubtractBytes = 3;
    const std::int64_t low = cluster.runs.front().low;
    const std::int64_t base = low >= 0 && low <= kSubtractBytes ? 0 : low;
    Value index = subtract(block, base);
    if (type_ == ir::Type::I64) {
      const auto last = static_cast<std::int64_t>(distance(base, cluster.runs.back().high));
      const Edge inside{add_block(), static_cast<float>(cluster.weight), {}};
      branch(block, compare(block, Op::I32LeU, Op::I64LeU, index, last), inside, otherwise);
      block = inside.to;
      index = edit_.append(block, ir::Operation::of(Op::I32WrapI64), ir::Type::I32, {index});
    }
    ir::Ending at{ir::Exit::Switch, {index}};
    for (const Run& run : cluster.runs) {
      std::uint32_t& edge = table_edge_[run.edge];
      if (edge == kNone) {
        edge = size_of(at.edges);
        at.edges.push_back({edges_[run.edge].to, 0, edges_[run.edge].args});
      }
      at.edges[edge].weight = ir::capped_weight(at.edges[edge].weight + run.weight);
      for (std::uint64_t i = distance(base, run.low); i <= distance(base, run.high); ++i)
        at.cases.push_back({i, edge});
    }
    for (const Run& run : cluster.runs) table_edge_[run.edge] = kNone;
    at.edges.push_back({otherwise.to, ir::capped_weight(otherwise.weight), otherwise.args});
    edit_.set_ending(block, std::move(at));
  }

  Value subtract(BlockId block, std::int64_t amount) {
    if (amount == 0) return value_;
    const Op op = type_ == ir::Type::I32 ? Op::I32Sub : Op::I64Sub;
    return edit_.append(block, ir::Operation::of(op), type_, {value_, edit_.constant(type_, amount)});
  }

  Value compare(BlockId block, Op narrow, Op wide, Value left, std::int64_t right) {
    const Op op = type_ == ir::Type::I32 ? narrow : wide;
    return edit_.append(block, ir::Operation::of(op), ir::Type::I32, {left, edit_.constant(type_, right)});
  }

  void branch(BlockId block, Value condition, const Edge& then_edge, const Edge& else_edge) {
    ir::Ending test = ir::Ending::branch(condition, then_edge, else_edge);
    // Made-up weights would hide from the engine that there are none.
    for (Edge& edge : test.edges)
      edge.weight = source_ == WeightSource::Given ? ir::capped_weight(edge.weight) : 1;
    edit_.set_ending(block, std::move(test));
  }

  BlockId add_block() { return edit_.add_block(body_.blocks[block_].name); }

  Editor& edit_;
  const ir::Body& body_;
  BlockId block_;
  Value value_;
  ir::Type type_;
  ir::Position position_;
  ir::EdgeList edges_;
  Edge default_;
  std::vector<std::uint32_t> table_edge_;  // an edge's place in the table at hand
  const SwitchRuns& switch_;
  std::vector<Run>& runs_;
  WeightSource source_;
  std::vector<Cluster> clusters_;
};

// The bytes that a chain of tests takes more than the smaller of a table and a search.
std::int64_t growth_of_chain(const ir::Block& block, const SwitchRuns& runs,
                             std::span<const graph::LoopId> headed) {
  constexpr std::int64_t kTableBytes = 7;     // without its slots
  constexpr std::int64_t kSubtractBytes = 3;  // for a range
  constexpr std::int64_t kSetLabelBytes = 3;  // it takes 5, on a little over half the edges
  std::int64_t tests = 0;
  std::int64_t labels = 0;
  for (const Run& run : runs.runs) {
    tests += kLocalBytes + 2 + signed_leb_bytes(run.low) + kBranchBytes +
             (run.low != run.high ? kSubtractBytes : 0);
    // Tables share the code that sets the label for a loop with several entries, and a test has its own.
    if (headed[block.edges[run.edge].to] != kNone) labels += kSetLabelBytes;
  }
  const std::uint64_t slots = std::min(distance(runs.runs.front().low, runs.runs.back().high),
                                       SwitchLowering::kTestBytes * runs.runs.size());
  const std::int64_t table = kTableBytes + static_cast<std::int64_t>(slots);
  // Where the cases are few or far apart, the small form is made of tests too.
  const bool has_table =
      runs.runs.size() > kChainLength && slots < SwitchLowering::kTestBytes * runs.runs.size();
  return tests + labels - (has_table ? table : std::min(table, tests + labels));
}

// Uses more tests than the smallest form has, as far as the growth budget goes.
void lower_for_speed(const FunctionContext& context) {
  const ir::Body& body = context.body;
  const std::vector<graph::LoopId> headed = find_irreducible_headers(context);
  GrowthBudget budget(context);
  for (BlockId block = 0; block < headed.size(); ++block) {
    if (body.blocks[block].exit != ir::Exit::Switch) continue;
    SwitchRuns runs(body, block);
    runs.estimate_weights(body, block);
    if (runs.suits_chain() && budget.spend(growth_of_chain(body.blocks[block], runs, headed))) {
      SwitchLowering(context.edit, block, runs).run_as_chain();
    } else if (!has_dominant_run(runs, kDominantForSpeed) || budget.spend(SwitchLowering::kTestBytes)) {
      SwitchLowering(context.edit, block, runs).run(kDominantForSpeed);
    } else {
      SwitchRuns plain(body, block);
      SwitchLowering(context.edit, block, plain).run(kDominantForSize);
    }
  }
}

void lower_for_size(const FunctionContext& context) {
  for (BlockId block = 0, end = size_of(context.body.blocks); block < end; ++block) {
    if (context.body.blocks[block].exit != ir::Exit::Switch) continue;
    SwitchRuns runs(context.body, block);
    SwitchLowering(context.edit, block, runs).run(kDominantForSize);
  }
}

// Code is laid out in reverse postorder, and the search behind that takes a block's last edge first. If it
// comes to the start of a chain of cases before it comes to the middle, the chain stays in one piece and
// needs no branches.
void put_chain_starts_last(Editor& edit, BlockId id, const std::vector<bool>& is_fallen_into) {
  const ir::Block& block = edit.body().blocks[id];
  std::vector<std::uint32_t> order(block.edges.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_partition(order.begin(), order.end() - 1,
                        [&](std::uint32_t edge) { return is_fallen_into[block.edges[edge].to]; });
  if (std::is_sorted(order.begin(), order.end())) return;
  ir::Ending sorted{ir::Exit::Switch, block.operands, {}, block.cases};
  std::vector<std::uint32_t> moved_to(order.size());
  for (const std::uint32_t edge : order) {
    moved_to[edge] = size_of(sorted.edges);
    sorted.edges.push_back(block.edges[edge]);
  }
  for (ir::Case& one : sorted.cases) one.edge = moved_to[one.edge];
  edit.set_ending(id, std::move(sorted));
}

void keep_chains_of_cases_together(Editor& edit) {
  const ir::Body& body = edit.body();
  std::vector<bool> is_fallen_into(body.blocks.size());
  for (const ir::Block& block : body.blocks) {
    if (block.exit == ir::Exit::Switch) continue;
    for (const ir::Edge& edge : block.edges) is_fallen_into[edge.to] = true;
  }
  for (BlockId id = 0; id < body.blocks.size(); ++id) {
    if (body.blocks[id].exit == ir::Exit::Switch) put_chain_starts_last(edit, id, is_fallen_into);
  }
}

}  // namespace

void lower_switches(const FunctionContext& context) {
  if (context.lowering->for_speed()) {
    lower_for_speed(context);
  } else {
    lower_for_size(context);
  }
  keep_chains_of_cases_together(context.edit);
}

}  // namespace reloop::passes
