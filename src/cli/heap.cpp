#include "cli/heap.h"

#include <cstdint>
#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#endif

namespace reloop::cli {

void prepare_heap() {
#ifdef __GLIBC__
  constexpr std::size_t kHugePage = 2 << 20;
  constexpr std::size_t kStart = 15 * kHugePage;
  mallopt(M_MMAP_THRESHOLD, kStart + kHugePage);
  mallopt(M_TRIM_THRESHOLD, 4 * kStart);
  char* const block = static_cast<char*>(std::malloc(kStart));
  if (block == nullptr) return;
  const std::size_t skipped = kHugePage - reinterpret_cast<std::uintptr_t>(block) % kHugePage;
  madvise(block + skipped, kStart - kHugePage, MADV_HUGEPAGE);
  std::free(block);
#endif
}

void fit_heap_to_input([[maybe_unused]] std::size_t bytes) {
#ifdef __GLIBC__
  constexpr std::size_t kLargeInput = 100'000'000;
  constexpr int kLargeBlock = 1 << 20;
  if (bytes < kLargeInput) return;
  mallopt(M_MMAP_THRESHOLD, kLargeBlock);
  mallopt(M_TRIM_THRESHOLD, kLargeBlock);
#endif
}

}  // namespace reloop::cli
