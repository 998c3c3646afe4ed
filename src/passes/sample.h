// A module that another compiler has optimised leaves some passes nearly nothing to do, and it takes them as
// long to find that out as to do their work. So at -O1 such a pass first tries a sample of the functions, and
// goes on to the others only if it was of use there.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "passes/pass.h"

namespace reloop::passes {

// Gives each body its role, unless the module is too small or too uniform for a sample to say much. The
// bodies must have been surveyed.
void choose_sample(std::span<BodyMemo> memos);

// What one pass has done to the sample. Sizes are those of ir::Survey.
class SampleYield {
 public:
  // Several threads may call it. The sums do not depend on their order.
  void add(std::uint32_t size, std::uint32_t edits) {
    size_ += size;
    edits_ += edits;
  }

  // Whether the pass can leave out a body of this size.
  [[nodiscard]] bool spares(std::uint32_t size) const;

 private:
  std::atomic<std::uint64_t> size_ = 0;
  std::atomic<std::uint64_t> edits_ = 0;
};

}  // namespace reloop::passes
