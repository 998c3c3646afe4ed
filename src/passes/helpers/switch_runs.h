// A switch's cases as *runs* of consecutive values with one edge, and how likely each is.
#pragma once

#include "ir/body.h"

namespace reloop::passes {

// In signed order, so that small negative cases lie next to small positive ones.
struct Run {
  std::int64_t low;
  std::int64_t high;
  std::uint32_t edge;
  double weight;
};

// One less than the number of values from `low` to `high`, which cannot overflow.
inline std::uint64_t distance(std::int64_t low, std::int64_t high) {
  return static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
}

enum class WeightSource : std::uint8_t { None, Estimated, Given };

struct SwitchRuns {
  SwitchRuns(const ir::Body& body, BlockId block);

  // Where none are given, and the cases look like characters or opcodes.
  void estimate_weights(const ir::Body& body, BlockId block);

  // Whether testing for the runs in turn, the likeliest first, beats a table.
  [[nodiscard]] bool suits_chain() const;

  std::vector<Run> runs;  // without the cases that go where the default goes
  float default_weight;
  WeightSource source = WeightSource::None;
};

}  // namespace reloop::passes
