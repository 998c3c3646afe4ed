#include "graph/frequency.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace reloop::graph {

void estimate_probabilities(const Digraph& graph, const Order& order, const LoopForest& loops,
                            const std::vector<bool>& traps, std::vector<float>& weights) {
  constexpr float kToTrap = 1.0F / 1024;
  constexpr float kOutOfLoop = 1.0F / 8;
  constexpr float kToReturn = 1.0F / 2;
  for (const Node node : order.nodes()) {
    const auto successors = graph.successors(node);
    const std::span own(weights.data() + graph.first_edge[node], successors.size());
    if (std::all_of(own.begin(), own.end(), [&](float weight) { return weight == own[0]; })) {
      for (std::size_t i = 0; i < own.size(); ++i) {
        const Node to = successors[i];
        own[i] = loops.contains(loops.loop_of(node), to) ? 1 : kOutOfLoop;
        if (graph.successors(to).empty()) own[i] *= traps[to] ? kToTrap : kToReturn;
      }
    }
    const double total = std::accumulate(own.begin(), own.end(), 0.0);
    for (float& weight : own) weight = static_cast<float>(weight / total);
  }
}

std::vector<float> estimate_frequencies(const Digraph& graph, const Order& order, const LoopForest& loops,
                                        const std::vector<float>& probabilities, bool is_rough) {
  // Enough rounds for a loop to stand out, and fewer where a huge graph would make them slow.
  const int rounds = is_rough || graph.targets.size() > 50'000 ? 4 : 48;
  constexpr float kNegligible = 1e-12F;
  std::vector<float> frequencies(graph.size());
  std::vector<float> arriving(graph.size());
  const auto spread = [&](Node node, float flow) {
    frequencies[node] += flow + kNegligible;
    if (flow < kNegligible) return;
    for (std::uint32_t edge = graph.first_edge[node]; edge < graph.first_edge[node + 1]; ++edge) {
      arriving[graph.targets[edge]] += flow * probabilities[edge];
    }
  };
  std::vector<Node> in_loops;
  for (const Node node : order.nodes()) {
    if (loops.loop_of(node) == LoopForest::kRoot) {
      spread(node, 1);
    } else {
      in_loops.push_back(node);
    }
  }
  for (int round = 0; round < rounds; ++round) {
    for (const Node node : in_loops) spread(node, std::exchange(arriving[node], 0.0F));
  }
  return frequencies;
}

}  // namespace reloop::graph
