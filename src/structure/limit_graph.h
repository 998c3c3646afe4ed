// An irreducible loop with each header's part of it shrunk to one *member*: the limit graph of Hecht and
// Ullman. Splitting and dispatching are both planned on it.
#pragma once

#include "structure/stages.h"

namespace reloop::structure {

using Member = std::uint32_t;

// An edge of the flow graph that leads to a header.
struct Link {
  Node source;
  std::uint32_t edge;
  Member from;  // kNone from outside the loop; `to` for a back edge of the member's own natural loop
  Member to;
  float frequency;
};

struct MemberSize {
  std::uint64_t cost = 0;
  std::uint32_t nodes = 0;
};

struct LimitGraph {
  std::span<const Node> headers;
  std::vector<MemberSize> sizes;
  std::vector<Link> links;
};

// A snapshot of the stages' analyses. The flow graph may grow while it is in use.
class LimitGraphs {
 public:
  explicit LimitGraphs(const Stages& stages);

  // Until this is called, before any change to the flow graph, all links are equally frequent. Rough
  // frequencies serve to order members, but not to tell which cycles are worth copying.
  void estimate_frequencies(bool is_rough);

  // The irreducible loops, each before those inside it.
  [[nodiscard]] std::span<const graph::LoopId> loops() const { return irreducible_; }
  [[nodiscard]] LimitGraph of(graph::LoopId loop) const;

  // The nodes of one member, its header first, given the sources of its links.
  [[nodiscard]] std::vector<Node> body(Node header, std::span<const Node> latches);

 private:
  // For a header, its irreducible loop and its place there.
  struct Headed {
    graph::LoopId loop = graph::LoopForest::kRoot;
    Member member = 0;
  };

  void measure_members();

  const Stages& stages_;
  std::vector<graph::LoopId> irreducible_;
  Buckets<std::uint32_t> incoming_;  // edges
  std::vector<float> frequencies_;   // of edges
  std::vector<Headed> headed_;
  std::vector<MemberSize> sizes_;
  std::vector<bool> in_body_;
};

}  // namespace reloop::structure
