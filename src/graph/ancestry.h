// A rooted tree that grows at its leaves and answers ancestor queries in O(log n), by skew-binary jump
// pointers (Myers, "An applicative random-access stack", 1983).
#pragma once

#include "graph/digraph.h"

namespace reloop::graph {

class Ancestry {
 public:
  // Makes room for nodes below `size`, and keeps those that are there.
  void reserve(std::uint32_t size) {
    if (links_.size() < size) links_.resize(size);
  }

  void add_root(Node node) { links_[node] = {kNone, node, 0}; }

  void add_leaf(Node node, Node parent) {
    const Link& above = links_[parent];
    const Link& jumped = links_[above.jump];
    const bool equal_spans = above.depth - jumped.depth == jumped.depth - links_[jumped.jump].depth;
    links_[node] = {parent, equal_spans ? jumped.jump : parent, above.depth + 1};
  }

  [[nodiscard]] Node parent(Node node) const { return links_[node].parent; }
  [[nodiscard]] std::uint32_t depth(Node node) const { return links_[node].depth; }

  // The nearest of `node` and its ancestors that passes `test`, which must hold from there up to the root.
  template <class Test>
  [[nodiscard]] Node nearest(Node node, const Test& test) const {
    while (!test(node)) {
      const Link& link = links_[node];
      node = test(link.jump) ? link.parent : link.jump;
    }
    return node;
  }

  // The ancestor at `level`, or `node` itself if that is no deeper.
  [[nodiscard]] Node ancestor_at(Node node, std::uint32_t level) const {
    return nearest(node, [&](Node above) { return depth(above) <= level; });
  }

  // Whether `above` is `node` or one of its ancestors.
  [[nodiscard]] bool contains(Node above, Node node) const {
    return node == above || ancestor_at(node, depth(above)) == above;
  }

  [[nodiscard]] Node common_ancestor(Node a, Node b) const {
    // In real graphs the answer is mostly a few parents away, where a plain climb is quicker than jumps.
    constexpr int kShortClimb = 12;
    for (int steps = 0; steps < kShortClimb; ++steps) {
      if (a == b) return a;
      const bool a_is_deeper = depth(a) > depth(b);
      const Node deeper = a_is_deeper ? a : b;
      b = a_is_deeper ? b : a;
      a = parent(deeper);
    }
    a = ancestor_at(a, depth(b));
    b = ancestor_at(b, depth(a));
    while (a != b) {
      const bool same_jump = links_[a].jump == links_[b].jump;
      a = same_jump ? links_[a].parent : links_[a].jump;
      b = same_jump ? links_[b].parent : links_[b].jump;
    }
    return a;
  }

 private:
  struct Link {
    Node parent;
    Node jump;
    std::uint32_t depth;
  };

  std::vector<Link> links_;
};

}  // namespace reloop::graph
