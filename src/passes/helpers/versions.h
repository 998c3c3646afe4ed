// Numbers the states that memory, the globals, the tables and the heap go through: a sparse form of available
// loads.
//
// Each write makes a new version, and so does a join of different ones, or the header of a loop that writes.
// If one read dominates another and they see the same version, nothing was written between them. O(N log N).
#pragma once

#include "passes/helpers/effects.h"

namespace reloop::passes {

using Version = std::uint32_t;

class Versions {
 public:
  explicit Versions(const FunctionContext& context);

  // For an instruction that reads one kind of state and writes none. For an allocation, that of the heap.
  [[nodiscard]] Version read_by(Value inst) const { return read_by_[inst]; }
  // The instruction that made a version, which dominates all who see it; None for the entry and for joins.
  [[nodiscard]] Value write(Version version) const { return made_[version].write; }
  // The version that this write changed.
  [[nodiscard]] Version previous(Version version) const { return made_[version].previous; }

 private:
  struct Origin {
    Value write = Value::None;
    Version previous = 0;
  };

  Version add(Origin origin) {
    made_.push_back(origin);
    return size_of(made_) - 1;
  }

  ValueMap<Version> read_by_;
  Worklist<Origin> made_;
};

}  // namespace reloop::passes
