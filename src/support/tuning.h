// Where speed costs code. A build for size, such as the browser's, does without.
#pragma once

#include <cstdint>

// RELOOP_FLATTEN marks a hot function whose callees are all to be inlined: in a large translation unit the
// compiler's own budget runs out before it comes to them.
#ifdef __OPTIMIZE_SIZE__
#define RELOOP_FLATTEN
#define RELOOP_ALWAYS_INLINE inline
#else
#define RELOOP_FLATTEN [[gnu::flatten]]
#define RELOOP_ALWAYS_INLINE [[gnu::always_inline]] inline
#endif

namespace reloop {

// How much of a temporary list or table lies on the stack.
#ifdef __OPTIMIZE_SIZE__
inline constexpr std::uint32_t kStackBytes = 0;
#else
inline constexpr std::uint32_t kStackBytes = 1024;
#endif

}  // namespace reloop
