// The live nodes in the order of their code, and where each goes: a tree in a flat table, which either
// algorithm fills, and lowering reads.
//
// A node's children come after it in that order. Each goes in the place of the one edge to it, or else after
// a `block` that holds the node and the children before. A loop header has two kinds: those inside its
// `loop`, and the loop's exits.
#pragma once

#include <algorithm>
#include <array>

#include "structure/flow_graph.h"

namespace reloop::structure {

// A live node's place in the order. An edge to a greater id is a *forward* edge.
enum VertexId : std::uint32_t {
  kOutside = 0,  // no node; as a parent or a loop, the function around them all
  kEntry = 1,
};

inline VertexId before(VertexId at) { return VertexId{at - 1}; }
inline VertexId earlier(VertexId a, VertexId b) { return VertexId{std::min<std::uint32_t>(a, b)}; }
inline VertexId later(VertexId a, VertexId b) { return VertexId{std::max<std::uint32_t>(a, b)}; }

// A live node, as the layout has it.
struct Vertex {
  Node node = kNoNode;
  Edge first_edge{};
  // Where the edges of an If lead. A Goto has its one target twice, and any other terminator has kOutside.
  std::array<VertexId, 2> to{};
  IdRange<Edge> listed;  // its other edges, whose depths go into a list: those of a Switch, and handlers
  VertexId parent = kOutside;
  Terminator terminator = Terminator::Goto;  // the node's
  // Whether one forward edge leads to it, and that is not listed. A listed edge can only branch, and so
  // cannot hold its target's code.
  bool has_one_arrival = false;
  bool heads_loop = false;
  bool after_loop = false;  // it follows the loop that `parent` heads
};

class Layout {
 public:
  // Makes a vertex of each live node, which is yet to be placed.
  void number(const FlowGraph& flow, const graph::Order& order);

  [[nodiscard]] VertexId last() const { return VertexId{vertices_.size() - 1}; }
  [[nodiscard]] IdRange<VertexId> vertices() const { return {kEntry, vertices_.size()}; }
  // The size of a table with a row for each vertex, and one for kOutside.
  [[nodiscard]] std::uint32_t rows() const { return vertices_.size(); }

  Vertex& operator[](VertexId at) { return vertices_[at]; }
  const Vertex& operator[](VertexId at) const { return vertices_[at]; }

  [[nodiscard]] VertexId listed_target(Edge edge) const { return listed_targets_[edge]; }

  // It may visit a target twice, and kOutside too. That costs less than to ask how many there are, as the
  // terminators of a real graph follow no pattern.
  template <class Visit>
  void for_each_target(VertexId at, const Visit& visit) const {
    const Vertex& vertex = vertices_[at];
    visit(vertex.to[0]);
    visit(vertex.to[1]);
    for (const Edge edge : vertex.listed) visit(listed_targets_[edge]);
  }

 private:
  Table<VertexId, Vertex> vertices_;
  Table<Edge, VertexId> listed_targets_;
  Table<VertexId, std::uint32_t> arrivals_;  // only for `number`
};

inline VertexId vertex_of(const graph::Order& order, Node node) {
  RELOOP_ASSERT(order.reaches(node));
  return VertexId{kEntry + order.position(node)};
}

}  // namespace reloop::structure
