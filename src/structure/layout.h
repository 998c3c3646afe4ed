// The live nodes in the order of their code, and where each goes: the flat table that either algorithm fills,
// and lowering reads.
//
// A node's children follow it in that order, each at the end of a `block` that holds the node and the
// children before. A loop header has two kinds: those inside its `loop`, and the loop's exits, which follow
// that.
#pragma once

#include <array>

#include "graph/order.h"
#include "structure/flow_graph.h"
#include "support/scratch.h"

namespace reloop::structure {

// A live node's place in the order, from 1 for the entry.
using Position = std::uint32_t;

// Stands for no node, and for the function around them all. It has a row in every table, which takes the
// writes that do not count: that is quicker than a branch, since real graphs follow no pattern.
inline constexpr Position kOutside = 0;

// `value` if `condition` holds, and else 0, by arithmetic that a compiler does not turn back into a branch.
constexpr std::uint32_t only_if(bool condition, std::uint32_t value) {
  return value & -static_cast<std::uint32_t>(condition);
}

struct Vertex {
  std::array<Position, 2> to;  // padded with kOutside; of a Switch, the bounds of its cases
  Node node;
  BlockId block;
  std::uint32_t first_edge;
  Terminator terminator;
  std::int8_t negate_cost;
  bool heads_loop;
  bool after_loop;  // it follows the loop that `parent` heads
  Position parent;
  std::uint32_t arrivals;  // forward edges into it; a br_table can only branch, so its edges count twice
};

class Layout {
 public:
  // Makes a vertex of each node, to be placed later. From the last to the first, it calls
  // `visit(position, vertex, successors)`, and stops if that returns false.
  template <class Visit>
  bool number(const FlowGraph& flow, const graph::Order& order, const Visit& visit);

  [[nodiscard]] Position last() const { return last_; }
  Vertex& operator[](Position at) { return vertices_[at]; }
  const Vertex& operator[](Position at) const { return vertices_[at]; }

  [[nodiscard]] std::span<const Position> cases(const Vertex& vertex) const {
    return {cases_.data() + vertex.to[0], vertex.to[1] - vertex.to[0]};
  }

  // The successors may include kOutside.
  template <class Visit>
  void visit_successors(const Vertex& vertex, const Visit& visit) const {
    if (vertex.terminator == Terminator::Switch) {
      for (const Position to : cases(vertex)) visit(to);
    } else {
      visit(vertex.to[0]);
      visit(vertex.to[1]);
    }
  }

 private:
  Scratch<Vertex> vertices_;
  Scratch<Position> cases_;
  Position last_ = kOutside;
};

// Goes backwards, so that a vertex is there before the edges into it are counted.
template <class Visit>
bool Layout::number(const FlowGraph& flow, const graph::Order& order, const Visit& visit) {
  last_ = order.size();
  Vertex* const vertices = vertices_.take(last_ + 1);
  Position* const cases = cases_.take(flow.edges.size());
  vertices[kOutside] = {};
  // A node without edges reads some other edge, and drops it.
  const Node lone = flow.entry;
  const Node* const targets = flow.graph.targets.empty() ? &lone : flow.graph.targets.data();
  const Node* const nodes = order.nodes().data();
  const std::uint32_t* const positions = order.positions().data();
  std::uint32_t case_count = 0;
  for (Position at = last_; at != kOutside; --at) {
    const Node node = nodes[at - 1];
    const FlowNode& source = flow.nodes[node];
    const std::uint32_t edge = flow.first_edge(node);
    const Terminator terminator = source.terminator;
    Vertex& vertex = vertices[at];
    vertex.node = node;
    vertex.block = source.block;
    vertex.first_edge = edge;
    vertex.terminator = terminator;
    vertex.negate_cost = source.negate_cost;
    vertex.heads_loop = vertex.after_loop = false;
    vertex.parent = kOutside;
    vertex.arrivals = 0;
    const auto follow = [&](bool exists, std::uint32_t along) {
      const Position to = only_if(exists, positions[targets[only_if(exists, along)]] + 1);
      ++vertices[only_if(to > at, to)].arrivals;
      return to;
    };
    if (terminator == Terminator::Switch) {
      vertex.to[0] = case_count;
      for (const Node target : flow.graph.successors(node)) {
        const Position to = cases[case_count++] = positions[target] + 1;
        vertices[only_if(to > at, to)].arrivals = 2;
      }
      vertex.to[1] = case_count;
      if (!visit(at, vertex, this->cases(vertex))) return false;
    } else {
      const std::array to{follow(terminator < Terminator::Switch, edge),
                          follow(terminator == Terminator::If, edge + 1)};
      vertex.to = to;
      if (!visit(at, vertex, to)) return false;
    }
  }
  return true;
}

}  // namespace reloop::structure
