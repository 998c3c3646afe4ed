// What lowering needs to know about each vertex and the vertices below it in the layout.
//
// A child is *inline* if its code takes the place of the one edge to it. Any other child is a *follower*: it
// comes after the `end` of a `block`, which the edges to it branch out of.
#pragma once

#include "structure/layout.h"

namespace reloop::structure {

// A Bloom filter of vertices, with one hash. It never holds kOutside, nor those that hash as it does.
class VertexFilter {
 public:
  void add(VertexId at) { bits_ |= bit(at); }
  void add(VertexFilter other) { bits_ |= other.bits_; }
  [[nodiscard]] bool may_hold(VertexId at) const { return (bits_ & bit(at) & ~bit(kOutside)) != 0; }

 private:
  static std::uint64_t bit(VertexId at) { return std::uint64_t{1} << (at % 64); }

  std::uint64_t bits_ = 0;
};

struct Subtree {
  VertexFilter targets;  // of all its edges
  std::uint32_t size = 1;
  VertexId last_follower = kOutside;      // of the root, inside its loop if it heads one
  VertexId last_exit = kOutside;          // the last follower after the root's loop
  VertexId previous_follower = kOutside;  // before the root, in its parent's list
  bool is_inline = false;
  std::array<bool, 2> has_inline{};  // for each of Vertex::to, whether it is inline there
  bool is_caught_at = false;         // a handler leads to the root
  bool is_landing = false;
};

using Subtrees = Table<VertexId, Subtree>;

// `followers` is working memory.
void survey_subtrees(const FlowGraph& flow, const Layout& layout, Subtrees& subtrees,
                     List<VertexId>& followers);

}  // namespace reloop::structure
