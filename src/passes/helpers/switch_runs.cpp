#include "passes/helpers/switch_runs.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace reloop::passes {
namespace {

// For each edge, the last one that has the same target and arguments.
std::vector<std::uint32_t> find_equal_edges(std::span<const ir::Edge> edges) {
  std::vector<std::uint32_t> sorted(edges.size());
  std::iota(sorted.begin(), sorted.end(), 0);
  std::sort(sorted.begin(), sorted.end(), [&](std::uint32_t a, std::uint32_t b) {
    return std::tie(edges[a].to, edges[a].args, b) < std::tie(edges[b].to, edges[b].args, a);
  });
  std::vector<std::uint32_t> equal(edges.size());
  std::uint32_t last = sorted[0];
  for (const std::uint32_t edge : sorted) {
    if (edges[edge].to != edges[last].to || edges[edge].args != edges[last].args) last = edge;
    equal[edge] = last;
  }
  return equal;
}

// Edges that were merged have their weights added up, which says no more than equal weights do.
bool has_given_weights(std::span<const ir::Edge> edges, std::vector<std::uint32_t> shares) {
  ++shares.back();
  const auto differs = [&](const ir::Edge& edge) { return edge.weight != edges.back().weight; };
  const auto is_sum = [](const ir::Edge& edge, std::uint32_t count) {
    return edge.weight == static_cast<float>(count);
  };
  return std::any_of(edges.begin(), edges.end(), differs) &&
         !std::equal(edges.begin(), edges.end(), shares.begin(), is_sum);
}

}  // namespace

SwitchRuns::SwitchRuns(const ir::Body& body, BlockId block)
    : default_weight(body.blocks[block].edges.back().weight) {
  const ir::Block& at = body.blocks[block];
  const std::vector<std::uint32_t> equal = find_equal_edges(at.edges);
  std::vector<std::uint32_t> shares(at.edges.size());
  for (const ir::Case& one : at.cases) ++shares[one.edge];
  std::vector<Run> singles;
  singles.reserve(at.cases.size());
  const bool is_narrow = body[at.operands[0]].type == ir::Type::I32;
  for (const ir::Case& one : at.cases) {
    if (equal[one.edge] == at.edges.size() - 1) continue;
    const std::int64_t value =
        is_narrow ? static_cast<std::int32_t>(one.value) : static_cast<std::int64_t>(one.value);
    singles.push_back({value, value, equal[one.edge], double{at.edges[one.edge].weight} / shares[one.edge]});
  }
  const auto negative =
      std::find_if(singles.begin(), singles.end(), [](const Run& run) { return run.low < 0; });
  std::rotate(singles.begin(), negative, singles.end());
  for (const Run& run : singles) {
    if (runs.empty() || runs.back().edge != run.edge || distance(runs.back().high, run.low) != 1) {
      runs.push_back(run);
    } else {
      runs.back().high = run.high;
      runs.back().weight += run.weight;
    }
  }
  if (has_given_weights(at.edges, std::move(shares))) source = WeightSource::Given;
}

// All values in the range of the cases are equally likely, but for those that lead to a dead end.
void SwitchRuns::estimate_weights(const ir::Body& body, BlockId block) {
  if (source == WeightSource::Given || runs.empty()) return;
  const std::uint64_t span = distance(runs.front().low, runs.back().high);
  if (span > UINT8_MAX) return;
  const ir::EdgeList& edges = body.blocks[block].edges;
  const auto weigh = [&](const ir::Edge& edge, std::uint64_t values) {
    return static_cast<float>(values) / (body.blocks[edge.to].edges.empty() ? 16.0F : 1.0F);
  };
  std::uint64_t holes = span + 1;
  for (Run& run : runs) {
    const std::uint64_t values = distance(run.low, run.high) + 1;
    run.weight = weigh(edges[run.edge], values);
    holes -= values;
  }
  default_weight = weigh(edges.back(), holes + 1);
  source = WeightSource::Estimated;
}

bool SwitchRuns::suits_chain() const {
  constexpr std::size_t kMostTests = 32;
  if (source == WeightSource::None || runs.empty() || runs.size() > kMostTests) return false;
  std::vector<double> weights;
  weights.reserve(runs.size());
  for (const Run& run : runs) weights.push_back(run.weight);
  std::sort(weights.begin(), weights.end());
  double reaching = default_weight;
  double tests = 0;
  for (const double weight : weights) tests += reaching += weight;
  // A longer chain is worth it only where it is about as small as the table.
  const bool is_sparse = distance(runs.front().low, runs.back().high) >= 4 * runs.size();
  return tests <= (is_sparse ? 6 : 3) * reaching;
}

}  // namespace reloop::passes
