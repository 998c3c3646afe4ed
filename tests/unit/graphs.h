// Graphs for the engine's tests.
#pragma once

#include <algorithm>
#include <random>
#include <vector>

#include "graph/digraph.h"
#include "reloop/engine.h"

namespace graphs {

using Successors = std::vector<std::vector<std::uint32_t>>;

inline reloop::Graph graph_of(const Successors& successors) {
  using reloop::Terminator;
  reloop::Graph graph;
  for (const auto& targets : successors) {
    constexpr Terminator kByCount[] = {Terminator::Return, Terminator::Goto, Terminator::If};
    const auto from = graph.add_block({targets.size() < 3 ? kByCount[targets.size()] : Terminator::Switch});
    for (const auto to : targets) graph.add_edge({from, to});
  }
  return graph;
}

inline reloop::graph::Digraph digraph_of(const Successors& successors) {
  reloop::graph::Digraph graph;
  for (const auto& targets : successors) {
    graph.add_node();
    for (const auto to : targets) graph.add_edge(to);
  }
  return graph;
}

// Calls `visit` with every graph of `size` blocks, as sets of successors.
template <class Visit>
void for_each_graph(std::uint32_t size, const Visit& visit) {
  for (std::uint32_t matrix = 0; matrix < 1U << (size * size); ++matrix) {
    Successors successors(size);
    for (std::uint32_t bit = 0; bit < size * size; ++bit) {
      if ((matrix >> bit & 1) != 0) successors[bit / size].push_back(bit % size);
    }
    visit(successors);
  }
}

// Mostly short forward edges, as in real code, with a share of arbitrary ones that varies with the seed.
inline Successors random_graph(std::mt19937& random, std::uint32_t most) {
  const auto below = [&](std::uint32_t limit) { return static_cast<std::uint32_t>(random() % limit); };
  const std::uint32_t size = 2 + below(most);
  const std::uint32_t wildness = below(30);
  Successors successors(size);
  for (std::uint32_t from = 0; from + 1 < size; ++from) {
    const auto& earlier = successors[below(from + 1)];
    if (earlier.size() > 2 && below(2) == 0) {
      successors[from] = earlier;
      continue;
    }
    constexpr std::uint32_t kCounts[] = {0, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 6};
    for (std::uint32_t count = kCounts[from == 0 ? 8 + below(4) : below(12)]; count > 0; --count) {
      successors[from].push_back(below(100) < wildness ? below(size)
                                                       : std::min(from + 1 + below(4), size - 1));
    }
  }
  return successors;
}

// The nodes that block 0 reaches without passing `avoided`.
inline std::vector<bool> reached_without(const Successors& successors, std::uint32_t avoided) {
  std::vector<bool> reached(successors.size());
  std::vector<std::uint32_t> pending{0};
  while (!pending.empty()) {
    const auto node = pending.back();
    pending.pop_back();
    if (node == avoided || reached[node]) continue;
    reached[node] = true;
    pending.insert(pending.end(), successors[node].begin(), successors[node].end());
  }
  return reached;
}

// By the definition: without the edges to a dominator, no cycle is left.
inline bool is_reducible(const Successors& successors) {
  std::vector<bool> left = reached_without(successors, reloop::kNone);
  std::vector<std::vector<bool>> around;
  around.reserve(successors.size());
  for (std::uint32_t node = 0; node < successors.size(); ++node)
    around.push_back(reached_without(successors, node));
  for (bool changed = true; changed;) {
    changed = false;
    for (std::uint32_t node = successors.size(); node-- > 0;) {
      const auto leads_on = [&](std::uint32_t to) { return left[to] && around[to][node]; };
      if (!left[node] || std::any_of(successors[node].begin(), successors[node].end(), leads_on)) continue;
      left[node] = false;
      changed = true;
    }
  }
  return std::none_of(left.begin(), left.end(), [](bool is_left) { return is_left; });
}

}  // namespace graphs
