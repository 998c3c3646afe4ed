// Collects the shapes and events of an Explanation. Without one it does nothing.
#pragma once

#include <span>

#include "structure/explain.h"
#include "support/table.h"

namespace reloop::structure {

class Recorder {
 public:
  Recorder() = default;
  Recorder(Explanation& explanation, bool with_events)
      : explanation_(&explanation), with_events_(with_events) {}

  [[nodiscard]] bool wants_events() const { return with_events_; }

  void shape(ShapeKind kind, std::uint32_t depth, std::uint32_t node) const {
    if (explanation_ != nullptr) explanation_->shapes.push_back({kind, depth, node});
  }

  void event(EventKind kind, std::uint32_t node, std::span<const std::uint32_t> nodes) const {
    if (!with_events_) return;
    explanation_->events.push_back({kind, node, {nodes.begin(), nodes.end()}, size_of(explanation_->shapes)});
  }

 private:
  Explanation* explanation_ = nullptr;
  bool with_events_ = false;
};

}  // namespace reloop::structure
