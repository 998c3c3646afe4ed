#pragma once

#include "structure/split_plan.h"

namespace reloop::structure {

// Carries out split plans on the graph that `limits` describes.
class Splitter {
 public:
  Splitter(FlowGraph& flow, LimitGraphs& limits)
      : flow_(flow), limits_(limits), place_(flow.nodes().size(), kNone), was_copied_(flow.nodes().size()) {}

  void apply(const LimitGraph& limit, const SplitPlan& plan);

  // A loop inside a copied member now exists more than once, which `limits` does not know.
  [[nodiscard]] bool was_copied(Node node) const { return was_copied_[node]; }

 private:
  void copy_body(std::span<const Node> body);

  FlowGraph& flow_;
  LimitGraphs& limits_;
  Table<Node, std::uint32_t> place_;  // of a node in its member's body
  Table<Node, bool> was_copied_;
};

}  // namespace reloop::structure
