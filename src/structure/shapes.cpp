// A node's children become a run of Multiples. The first handles the children that no sibling reaches, the
// second those that only the first's reach, and so on: a child's *rank*. A last child that is alone in its
// rank needs no Multiple, and continues the chain.
#include "structure/shapes.h"

#include <algorithm>

#include "graph/ancestry.h"

namespace reloop::structure {
namespace {

std::vector<std::uint32_t> rank_siblings(const Layout& layout) {
  graph::Ancestry tree;
  tree.reserve(layout.last() + 1);
  tree.add_root(kOutside);
  std::vector<std::uint32_t> ranks(layout.last() + 1);
  for (Position at = 1; at <= layout.last(); ++at) {
    tree.add_leaf(at, layout[at].parent);
    layout.visit_successors(layout[at], [&](Position to) {
      if (to <= at || at == layout[to].parent) return;
      const Position sibling = tree.ancestor_at(at, tree.depth(layout[to].parent) + 1);
      if (layout[sibling].after_loop == layout[to].after_loop)
        ranks[to] = std::max(ranks[to], ranks[sibling] + 1);
    });
  }
  return ranks;
}

// Pushes, last first, the shapes for one list of children. A pending Simple stands for a node's whole chain.
void push_children(std::span<Position> children, const std::vector<std::uint32_t>& ranks, std::uint32_t depth,
                   std::vector<Shape>& pending) {
  std::stable_sort(children.begin(), children.end(),
                   [&](Position a, Position b) { return ranks[a] < ranks[b]; });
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

void record_shapes(const Layout& layout, const Recorder& recorder) {
  const std::vector<std::uint32_t> ranks = rank_siblings(layout);
  Buckets<Position> children;  // of a vertex at twice its position, and its loop's exits after them
  children.fill(2 * (layout.last() + 1), [&](const auto& add) {
    for (Position at = 1; at <= layout.last(); ++at)
      add(2 * layout[at].parent + (layout[at].after_loop ? 1 : 0), at);
  });

  std::vector<Shape> pending{{ShapeKind::Simple, 0, 1}};  // with positions for nodes
  while (!pending.empty()) {
    auto [kind, depth, at] = pending.back();
    pending.pop_back();
    const Node node = at == kNone ? kNone : layout[at].node;
    if (kind == ShapeKind::Simple) {
      if (layout[at].heads_loop) {
        push_children(children[2 * at + 1], ranks, depth, pending);
        recorder.shape(ShapeKind::Loop, depth++, node);
      }
      push_children(children[2 * at], ranks, depth, pending);
    }
    recorder.shape(kind, depth, node);
  }
}

}  // namespace reloop::structure
