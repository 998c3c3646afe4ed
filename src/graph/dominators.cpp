// One pass in reverse postorder is exact on a reducible graph. On another, the retreating edges may show that
// a dominator lies higher, and a second pass nearly always mends that (Cooper, Harvey and Kennedy, "A simple,
// fast dominance algorithm", 2001). Where it would take many, Semi-NCA runs (Georgiadis, "Linear-time
// algorithms for dominators and related problems", 2005).
#include "graph/dominators.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "support/tuning.h"

namespace reloop::graph {
namespace {

// Works on depth-first preorder numbers.
class SemiNca {
 public:
  SemiNca(const Digraph& graph, const Order& order) : number_(graph.size(), kNone) {
    search(graph, order.entry());
    find_semidominators(graph, order);
  }

  void fill(Ancestry& tree) const {
    tree.add_root(visits_[0].node);
    for (std::uint32_t i = 1; i < visits_.size(); ++i) {
      const auto above_semidominator = [&](Node node) { return number_[node] <= semi_[i]; };
      tree.add_leaf(visits_[i].node, tree.nearest(visits_[visits_[i].parent].node, above_semidominator));
    }
  }

 private:
  struct Visit {
    Node node;
    std::uint32_t parent;  // the number of the node that the search came from
  };

  void search(const Digraph& graph, Node entry) {
    for (List<Visit> pending{{entry, 0}}; !pending.empty();) {
      const Visit visit = pending.pop_back();
      if (number_[visit.node] != kNone) continue;
      number_[visit.node] = size_of(visits_);
      for (const Node next : graph.successors(visit.node)) pending.push_back({next, size_of(visits_)});
      visits_.push_back(visit);
      ancestor_.push_back(visit.parent);
    }
  }

  void find_semidominators(const Digraph& graph, const Order& order) {
    Predecessors predecessors;
    predecessors.fill(order.size(), [&](const auto& add) {
      for (Node from = 0; from < graph.size(); ++from) {
        if (number_[from] == kNone) continue;
        for (const Node to : graph.successors(from)) add(number_[to], number_[from]);
      }
    });
    semi_.resize(visits_.size());
    std::iota(semi_.begin(), semi_.end(), 0);
    least_ = semi_;
    for (std::uint32_t i = size_of(visits_); i-- > 1;) {
      for (const std::uint32_t from : predecessors[i]) semi_[i] = std::min(semi_[i], evaluate(from, i));
      least_[i] = semi_[i];
    }
  }

  // The least semidominator on the path up from `node` through the nodes after `current`.
  std::uint32_t evaluate(std::uint32_t node, std::uint32_t current) {
    if (node <= current) return node;
    for (std::uint32_t at = node; ancestor_[at] > current; at = ancestor_[at]) path_.push_back(at);
    for (; !path_.empty(); path_.pop_back()) {
      const std::uint32_t at = path_.back();
      least_[at] = std::min(least_[at], least_[ancestor_[at]]);
      ancestor_[at] = ancestor_[ancestor_[at]];
    }
    return least_[node];
  }

  std::vector<Visit> visits_;
  std::vector<std::uint32_t> number_, semi_, least_, ancestor_, path_;
};

}  // namespace

void Dominators::compute(const Digraph& graph, const Order& order) {
  tree_.reserve(graph.size());
  has_cycles_ = false;
  reducible_ = true;
  raised_.clear();
  constexpr int kPasses = 3;
  for (int pass = 0; pass < kPasses; ++pass) {
    const std::size_t known = raised_.size();
    if (!run_pass(graph, order)) break;
    if (raised_.size() == known) return;
  }
  SemiNca(graph, order).fill(tree_);
}

// Gives up, and returns false, where so many dominators rise that another pass is unlikely to be the last.
RELOOP_FLATTEN bool Dominators::run_pass(const Digraph& graph, const Order& order) {
  constexpr std::size_t kMostRaised = 256;
  candidate_.assign(graph.size(), kNone);
  for (const auto& [node, above] : raised_) candidate_[node] = above;
  tree_.add_root(order.entry());
  for (const Node node : order.nodes()) {
    if (candidate_[node] != kNone) tree_.add_leaf(node, candidate_[node]);
    for (const Node next : graph.successors(node)) {
      if (!order.retreats(node, next)) {
        candidate_[next] = candidate_[next] == kNone ? node : tree_.common_ancestor(candidate_[next], node);
        continue;
      }
      has_cycles_ = true;
      if (tree_.contains(next, node)) continue;
      reducible_ = false;
      const Node above = tree_.common_ancestor(candidate_[next], node);
      if (above == candidate_[next]) continue;
      candidate_[next] = above;
      raised_.emplace_back(next, above);
      if (raised_.size() > kMostRaised) return false;
    }
  }
  return true;
}

void DominatorPreorder::compute(const Digraph& graph, const Order& order, const Dominators& dominators) {
  const auto nodes = order.nodes();
  // `end` first counts a subtree's nodes, and then serves as the next free position in it.
  spans_.assign(graph.size(), {0, 1});
  for (std::size_t i = nodes.size(); i-- > 1;)
    spans_[dominators.immediate(nodes[i])].end += spans_[nodes[i]].end;
  nodes_.resize(nodes.size());
  nodes_[0] = nodes[0];
  spans_[nodes[0]].end = 1;
  for (const Node node : nodes.subspan(1)) {
    std::uint32_t& free = spans_[dominators.immediate(node)].end;
    const std::uint32_t first = std::exchange(free, free + spans_[node].end);
    spans_[node] = {first, first + 1};
    nodes_[first] = node;
  }
}

}  // namespace reloop::graph
