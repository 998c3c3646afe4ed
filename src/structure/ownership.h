// Which entry alone reaches each node: a flood from all entries at once. A node that a second owner reaches
// is invalidated, and so is all that it reaches, owned yet or not. O(size of the part).
#pragma once

#include "structure/flow_graph.h"
#include "structure/recorder.h"

namespace reloop::structure {

// A set of nodes that is to become one chain of shapes: the whole function, a Loop's body, or a group.
enum Part : std::uint32_t { kShaped = kNone };

// The nodes that are still to be shaped. An edge counts only within one part, and not if it leads to the
// entry of a Loop that is made: that edge has become a continue.
struct Parts {
  const FlowGraph& flow;
  Table<Node, Part> part_of;
  Table<Node, bool> is_continued;

  [[nodiscard]] bool leads_into(Part part, Node to) const { return part_of[to] == part && !is_continued[to]; }
};

class Ownership {
 public:
  Ownership(const Parts& parts, const Recorder& recorder);

  // Floods the part that holds `entries`.
  void find_owners(std::span<const Node> entries);

  // The nodes that the last flood came to.
  [[nodiscard]] std::span<const Node> reached() const { return reached_; }
  // The entry that owns one of those, or kNoNode if it was invalidated.
  [[nodiscard]] Node owner(Node node) const { return owner_[node]; }

 private:
  void spread(Node node);
  void invalidate(Node node);
  void record_wave(std::size_t first);

  const Parts& parts_;
  const Recorder& recorder_;
  Part part_{};
  Table<Node, Node> owner_;
  std::vector<Node> reached_;
  std::vector<Node> contested_;  // the nodes that a second owner has reached in this wave
  std::vector<Node> invalidated_;
};

}  // namespace reloop::structure
