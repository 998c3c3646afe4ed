// A node's children become a run of Multiples. The first handles the children that no sibling reaches, the
// second those that only the first's reach, and so on: a child's *rank*. A last child that is alone in its
// rank needs no Multiple, and continues the chain.
#include "structure/shapes.h"

#include <algorithm>

namespace reloop::structure {
namespace {

std::vector<std::uint32_t> rank_siblings(const graph::Digraph& graph, const graph::Order& order,
                                         const Layout& layout) {
  graph::Predecessors predecessors;
  graph::find_predecessors(graph, order, predecessors);
  graph::Ancestry tree;
  tree.reserve(graph.size());
  tree.add_root(order.entry());
  std::vector<std::uint32_t> ranks(graph.size());
  for (const Node node : order.nodes().subspan(1)) {
    const Placement& place = layout.places[node];
    tree.add_leaf(node, place.parent);
    for (const Node from : predecessors[node]) {
      if (order.retreats(from, node) || from == place.parent) continue;
      const Node sibling = tree.ancestor_at(from, tree.depth(node));
      if (layout.places[sibling].after_loop == place.after_loop) {
        ranks[node] = std::max(ranks[node], ranks[sibling] + 1);
      }
    }
  }
  return ranks;
}

// Pushes, last first, the shapes for one list of children. A pending Simple stands for a node's whole chain.
void push_children(std::span<Node> children, const std::vector<std::uint32_t>& ranks, std::uint32_t depth,
                   std::vector<Shape>& pending) {
  std::stable_sort(children.begin(), children.end(), [&](Node a, Node b) { return ranks[a] < ranks[b]; });
  for (std::size_t i = children.size(); i-- > 0;) {
    const bool starts_rank = i == 0 || ranks[children[i - 1]] != ranks[children[i]];
    if (starts_rank && i + 1 == children.size()) {
      pending.push_back({ShapeKind::Simple, depth, children[i]});
      continue;
    }
    pending.push_back({ShapeKind::Simple, depth + 2, children[i]});
    pending.push_back({ShapeKind::Group, depth + 1, children[i]});
    if (starts_rank) pending.push_back({ShapeKind::Multiple, depth, kNone});
  }
}

}  // namespace

void record_shapes(const graph::Digraph& graph, const graph::Order& order, const Layout& layout,
                   const Recorder& recorder) {
  const std::vector<std::uint32_t> ranks = rank_siblings(graph, order, layout);
  Buckets<Node> children;  // of a node at 2 * node, and its loop's exits after them
  children.fill(2 * graph.size(), [&](const auto& add) {
    for (const Node node : order.nodes().subspan(1)) {
      add(2 * layout.places[node].parent + (layout.places[node].after_loop ? 1 : 0), node);
    }
  });

  std::vector<Shape> pending{{ShapeKind::Simple, 0, order.entry()}};
  while (!pending.empty()) {
    Shape shape = pending.back();
    pending.pop_back();
    if (shape.kind == ShapeKind::Simple) {
      if (layout.places[shape.node].heads_loop) {
        push_children(children[2 * shape.node + 1], ranks, shape.depth, pending);
        recorder.shape(ShapeKind::Loop, shape.depth++, shape.node);
      }
      push_children(children[2 * shape.node], ranks, shape.depth, pending);
    }
    recorder.shape(shape.kind, shape.depth, shape.node);
  }
}

}  // namespace reloop::structure
