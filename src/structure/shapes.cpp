// A node's children become a run of Multiples. The first handles the children that no sibling reaches, the
// second those that only the first's reach, and so on: a child's *rank*. A last child that is alone in its
// rank needs no Multiple, and continues the chain.
#include "structure/shapes.h"

#include <algorithm>

#include "graph/ancestry.h"

namespace reloop::structure {
namespace {

using Ranks = Table<VertexId, std::uint32_t>;

// A shape that is yet to be recorded. A Simple stands for the whole chain of shapes that starts at its
// vertex.
struct PendingShape {
  ShapeKind kind;
  std::uint32_t depth;
  VertexId at;  // kOutside for a Multiple
};

Ranks rank_siblings(const Layout& layout) {
  graph::Ancestry tree;
  tree.reserve(layout.rows());
  tree.add_root(kOutside);
  for (const VertexId at : layout.vertices()) tree.add_leaf(at, layout[at].parent);
  Ranks ranks(layout.rows());
  for (const VertexId from : layout.vertices()) {
    layout.for_each_target(from, [&](VertexId to) {
      if (to <= from || from == layout[to].parent) return;
      const VertexId sibling{tree.ancestor_at(from, tree.depth(layout[to].parent) + 1)};
      if (layout[sibling].after_loop == layout[to].after_loop)
        ranks[to] = std::max(ranks[to], ranks[sibling] + 1);
    });
  }
  return ranks;
}

// For each vertex, its children inside its loop, or those after it.
Buckets<VertexId> list_children(const Layout& layout, bool after_loop) {
  Buckets<VertexId> children;
  children.fill(layout.rows(), [&](const auto& add) {
    for (const VertexId at : layout.vertices()) {
      if (layout[at].after_loop == after_loop) add(layout[at].parent, at);
    }
  });
  return children;
}

// Pushes, last first, the shapes for one list of children.
void push_children(std::span<VertexId> children, const Ranks& ranks, std::uint32_t depth,
                   List<PendingShape>& pending) {
  std::stable_sort(children.begin(), children.end(),
                   [&](VertexId a, VertexId b) { return ranks[a] < ranks[b]; });
  for (std::size_t i = children.size(); i-- > 0;) {
    const bool starts_rank = i == 0 || ranks[children[i - 1]] != ranks[children[i]];
    if (starts_rank && i + 1 == children.size()) {
      pending.push_back({ShapeKind::Simple, depth, children[i]});
      continue;
    }
    pending.push_back({ShapeKind::Simple, depth + 2, children[i]});
    pending.push_back({ShapeKind::Group, depth + 1, children[i]});
    if (starts_rank) pending.push_back({ShapeKind::Multiple, depth, kOutside});
  }
}

}  // namespace

void record_shapes(const Layout& layout, const Recorder& recorder) {
  const Ranks ranks = rank_siblings(layout);
  Buckets<VertexId> children = list_children(layout, false);
  Buckets<VertexId> exits = list_children(layout, true);

  List<PendingShape> pending{{ShapeKind::Simple, 0, kEntry}};
  while (!pending.empty()) {
    auto [kind, depth, at] = pending.pop_back();
    const Node node = layout[at].node;
    if (kind == ShapeKind::Simple) {
      if (layout[at].heads_loop) {
        push_children(exits[at], ranks, depth, pending);
        recorder.shape(ShapeKind::Loop, depth++, node);
      }
      push_children(children[at], ranks, depth, pending);
    }
    recorder.shape(kind, depth, node);
  }
}

}  // namespace reloop::structure
