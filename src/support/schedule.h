#pragma once

#include <cstdint>
#include <vector>

namespace reloop {

// The order in which to hand `count` functions to threads. The few that are a large share of the work come
// first, so that no thread starts one when the others are about to finish. The rest keep their order.
template <class Size>
std::vector<std::uint32_t> large_jobs_first(std::uint32_t count, const Size& size) {
  constexpr std::uint64_t kShare = 100;
  std::uint64_t total = 0;
  for (std::uint32_t i = 0; i < count; ++i) total += size(i);
  std::vector<std::uint32_t> order;
  order.reserve(count);
  for (const bool large : {true, false}) {
    for (std::uint32_t i = 0; i < count; ++i) {
      if ((size(i) > total / kShare) == large) order.push_back(i);
    }
  }
  return order;
}

}  // namespace reloop
