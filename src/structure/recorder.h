// Collects the shapes and events of an Explanation. Without one it does nothing.
#pragma once

#include "structure/explain.h"
#include "structure/flow_graph.h"

namespace reloop::structure {

class Recorder {
 public:
  Recorder() = default;
  Recorder(Explanation& explanation, bool with_events)
      : explanation_(&explanation), with_events_(with_events) {}

  [[nodiscard]] bool wants_events() const { return with_events_; }

  void shape(ShapeKind kind, std::uint32_t depth, Node node) const {
    if (explanation_ != nullptr) explanation_->shapes.push_back({kind, depth, node});
  }

  template <class Nodes>
  void event(EventKind kind, Node node, const Nodes& nodes) const {
    if (!with_events_) return;
    explanation_->events.push_back({kind, node, {}, size_of(explanation_->shapes)});
    for (const Node listed : nodes) explanation_->events.back().nodes.push_back(listed);
  }

 private:
  Explanation* explanation_ = nullptr;
  bool with_events_ = false;
};

}  // namespace reloop::structure
