// Which entry alone reaches each node: a flood from all entries at once. A node that a second owner reaches
// is invalidated, and so is all that it reaches, owned yet or not. O(size of the region).
#pragma once

#include "graph/digraph.h"
#include "structure/recorder.h"

namespace reloop::structure {

// The nodes that are still to be shaped, divided into regions. An edge counts only within one region, and not
// if it leads to the entry of a Loop that is made: that edge has become a continue.
struct Regions {
  const graph::Digraph& graph;
  std::vector<std::uint32_t> region_of;  // kNone once a node is shaped
  std::vector<bool> is_continued;

  [[nodiscard]] bool leads_into(std::uint32_t region, graph::Node to) const {
    return region_of[to] == region && !is_continued[to];
  }
};

class Ownership {
 public:
  Ownership(const Regions& regions, const Recorder& recorder);

  void flood(std::span<const graph::Node> entries);

  // The nodes that the last flood came to, and the entry that owns one of them, or kNone.
  [[nodiscard]] std::span<const graph::Node> reached() const { return reached_; }
  [[nodiscard]] graph::Node owner(graph::Node node) const { return owner_[node]; }

 private:
  void spread(graph::Node node);
  void invalidate(graph::Node node);
  void record_wave(std::size_t first);

  const Regions& regions_;
  const Recorder& recorder_;
  std::uint32_t region_ = 0;
  std::vector<graph::Node> owner_, reached_, invalidated_, contested_;
};

}  // namespace reloop::structure
