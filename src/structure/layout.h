// The live nodes in the order of their code, and where each goes: a tree in a flat table, which either
// algorithm fills, and lowering reads.
//
// A node's children come after it in that order. Each goes in the place of the one edge to it, or else after
// a `block` that holds the node and the children before. A loop header has two kinds: those inside its
// `loop`, and the loop's exits.
#pragma once

#include <algorithm>

#include "structure/flow_graph.h"

namespace reloop::structure {

// A live node's place in the order. An edge to a greater position is a *forward* edge.
enum Position : std::uint32_t {
  kOutside = 0,  // no node; as a parent or a loop, the function around them all
  kEntry = 1,
};

inline Position before(Position at) { return Position{at - 1}; }
inline Position earlier(Position a, Position b) { return Position{std::min<std::uint32_t>(a, b)}; }
inline Position later(Position a, Position b) { return Position{std::max<std::uint32_t>(a, b)}; }

// A live node, as the layout has it.
struct Vertex {
  Node node = kNoNode;

  Edge first_edge{};
  Position parent = kOutside;

  Terminator terminator = Terminator::Goto;  // the node's
  bool heads_loop = false;
  bool after_loop = false;  // it follows the loop that `parent` heads
};

struct Arc {
  Position from;
  Position to;
};

class Layout {
 public:
  // Makes a vertex of each live node, which is yet to be placed.
  void number(const FlowGraph& flow, const graph::Order& order);

  [[nodiscard]] Position last() const { return Position{vertices_.size() - 1}; }
  [[nodiscard]] IdRange<Position> positions() const { return {kEntry, vertices_.size()}; }
  // The size of a table with a row for each position, and one for kOutside.
  [[nodiscard]] std::uint32_t rows() const { return vertices_.size(); }

  Vertex& operator[](Position at) { return vertices_[at]; }
  const Vertex& operator[](Position at) const { return vertices_[at]; }

  [[nodiscard]] Position target(Edge edge) const { return targets_[edge]; }
  // The live edges, in the order of their sources.
  [[nodiscard]] std::span<const Arc> forward_edges() const { return forward_edges_; }
  [[nodiscard]] std::span<const Arc> back_edges() const { return back_edges_; }

 private:
  Table<Position, Vertex> vertices_;
  Table<Edge, Position> targets_;
  List<Arc> forward_edges_;
  List<Arc> back_edges_;
};

inline Position position_of(const graph::Order& order, Node node) {
  RELOOP_ASSERT(order.reaches(node));
  return Position{kEntry + order.position(node)};
}

}  // namespace reloop::structure
