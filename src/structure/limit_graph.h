// An irreducible loop with each header's part of it shrunk to one *member*: the limit graph of Hecht and
// Ullman. Splitting and dispatching are both planned on it.
#pragma once

#include "graph/loops.h"
#include "structure/flow_graph.h"

namespace reloop::structure {

// The place of a header among those of its loop.
using Member = std::uint32_t;

// An edge of the flow graph that leads to a header.
struct Link {
  Node source;
  Edge edge;
  Member from;  // kNone from outside the loop; `to` for a back edge of the member's own natural loop
  Member to;
  float frequency;
};

struct MemberSize {
  std::uint64_t cost = 0;
  std::uint32_t nodes = 0;

  void operator+=(const MemberSize& other) {
    cost += other.cost;
    nodes += other.nodes;
  }
};

struct LimitGraph {
  IdSpan<Node> headers;
  std::vector<MemberSize> sizes;
  std::vector<Link> links;
};

// The irreducible loops of a flow graph, as it was when this was made. The graph may grow meanwhile.
class LimitGraphs {
 public:
  LimitGraphs(const FlowGraph& flow, const graph::Order& order);

  // Until this is called, before any change to the flow graph, all links are equally frequent. Rough
  // frequencies serve to order members, but not to tell which cycles are worth copying.
  void estimate_frequencies(bool is_rough);

  // The irreducible loops, each before those inside it.
  [[nodiscard]] std::span<const graph::LoopId> loops() const { return irreducible_; }
  [[nodiscard]] LimitGraph of(graph::LoopId loop) const;
  [[nodiscard]] Node first_header(graph::LoopId loop) const { return Node{forest_.headers(loop)[0]}; }
  // The nearest node outside a loop that every path into it passes.
  [[nodiscard]] Node dominator_of(const LimitGraph& limit) const {
    return Node{dominators_.immediate(limit.headers[0])};
  }

  // The nodes of one member, its header first, given the sources of its links.
  [[nodiscard]] std::vector<Node> body(Node header, std::span<const Node> latches);

 private:
  // For a header, its irreducible loop and its place there.
  struct Headed {
    graph::LoopId loop = graph::LoopForest::kRoot;
    Member member = 0;
  };

  void measure_members();
  [[nodiscard]] Member member_holding(Node source, graph::LoopId loop) const;

  const FlowGraph& flow_;
  const graph::Order& order_;
  graph::Dominators dominators_;
  graph::LoopForest forest_;
  std::vector<graph::LoopId> irreducible_;
  Buckets<Edge> incoming_;
  std::vector<float> frequencies_;  // of edges
  Table<Node, Headed> headed_;
  Table<Node, MemberSize> sizes_;  // of the member that a node heads
  Table<Node, bool> in_body_;
};

}  // namespace reloop::structure
