// Hints for the compiler, where inlining was measured to matter.
#pragma once

#include <cstdint>

// Marks a hot function whose callees are all to be inlined: in a large translation unit the compiler's own
// budget runs out before it comes to them, and a build for size, such as the browser's, has none.
#define RELOOP_FLATTEN [[gnu::flatten]]
// Marks a small function that is hot for most of its callers.
#define RELOOP_ALWAYS_INLINE [[gnu::always_inline]] inline

namespace reloop {

// How much of a temporary list or table lies on the stack.
inline constexpr std::uint32_t kStackBytes = 1024;

}  // namespace reloop
