// Loops are found from the inside out. Each floods backwards from the edges that close it, and steps over the
// loops found before, so every edge is followed a constant number of times.
#include "graph/loops.h"

#include "graph/siblings.h"
#include "support/tuning.h"

namespace reloop::graph {
namespace {

// The irreducible loops, listed under the node that dominates their headers immediately.
struct SiblingCycles {
  Digraph members;
  Buckets<std::uint32_t> below;
  std::vector<std::uint32_t> cycle_of;

  void compute(const Digraph& graph, const Order& order, const Dominators& dominators,
               const Predecessors& predecessors) {
    members = find_sibling_cycles(graph, order, dominators, predecessors);
    below.fill(graph.size(), [&](const auto& add) {
      for (std::uint32_t i = 0; i < members.size(); ++i)
        add(dominators.immediate(members.successors(i)[0]), i);
    });
    cycle_of.assign(graph.size(), kNone);
    for (std::uint32_t i = 0; i < members.size(); ++i) {
      for (const Node node : members.successors(i)) cycle_of[node] = i;
    }
  }

  // Adds the sources of the edges that lead from one sibling's subtree to another sibling of the cycle.
  void add_latches(std::uint32_t cycle, const Predecessors& predecessors, const Dominators& dominators,
                   std::vector<Node>& latches) const {
    for (const Node to : members.successors(cycle)) {
      for (const Node from : predecessors[to]) {
        const Node sibling = lift_edge(dominators, from, to);
        if (sibling != kNone && cycle_of[sibling] == cycle) latches.push_back(from);
      }
    }
  }
};

}  // namespace

RELOOP_FLATTEN void LoopForest::compute(const Digraph& graph, const Order& order,
                                        const Dominators& dominators) {
  loop_of_.assign(graph.size(), kRoot);
  headers_.clear();
  headers_.add_node();
  parent_.assign(1, kRoot);
  merged_into_.assign(1, kRoot);

  if (dominators.has_cycles()) {
    find_predecessors(graph, order, predecessors_);
    const bool reducible = dominators.reducible();
    std::optional<SiblingCycles> cycles;
    if (!reducible) cycles.emplace().compute(graph, order, dominators, predecessors_);
    for (std::uint32_t position = order.size(); position-- > 0;) {
      const Node node = order.nodes()[position];
      for (const std::uint32_t cycle : reducible ? std::span<std::uint32_t>() : cycles->below[node]) {
        cycles->add_latches(cycle, predecessors_, dominators, pending_);
        add_loop(cycles->members.successors(cycle));
      }
      const auto sources = predecessors_[node];
      for (auto from = sources.rbegin(); from != sources.rend() && order.retreats(*from, node); ++from) {
        if (reducible || dominators.dominates(node, *from)) pending_.push_back(*from);
      }
      if (!pending_.empty()) add_loop({&node, 1});
    }
  }

  tree_.reserve(size());
  tree_.add_root(kRoot);
  for (LoopId loop = size(); loop-- > 1;) tree_.add_leaf(loop, parent_[loop]);
}

// Makes a loop of `headers` and of all that leads from them to the nodes in pending_.
void LoopForest::add_loop(std::span<const Node> headers) {
  const LoopId loop = headers_.add_node();
  parent_.push_back(kRoot);
  merged_into_.push_back(loop);
  for (const Node header : headers) {
    headers_.add_edge(header);
    if (const LoopId own = loop_of_[header]; own == kRoot) {
      loop_of_[header] = loop;
    } else {
      parent_[own] = merged_into_[own] = loop;
    }
  }
  while (!pending_.empty()) {
    const Node node = pending_.back();
    pending_.pop_back();
    absorb(node, loop);
  }
}

void LoopForest::absorb(Node node, LoopId loop) {
  if (loop_of_[node] == kRoot) {
    loop_of_[node] = loop;
    for (const Node from : predecessors_[node]) pending_.push_back(from);
    return;
  }
  const LoopId inner = outermost(loop_of_[node]);
  if (inner == loop) return;
  parent_[inner] = merged_into_[inner] = loop;
  for (const Node header : headers(inner)) {
    for (const Node from : predecessors_[header]) pending_.push_back(from);
  }
}

LoopId LoopForest::outermost(LoopId loop) {
  while (merged_into_[loop] != loop) {
    merged_into_[loop] = merged_into_[merged_into_[loop]];  // halves the path for the next search
    loop = merged_into_[loop];
  }
  return loop;
}

}  // namespace reloop::graph
