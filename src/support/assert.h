// Invariants that only a fault in reloop can break. Bad input gets a Failure instead.
//
// They are checked in the builds that check the standard containers' indices: the `debug` and `sanitize`
// presets. Elsewhere the condition is compiled and never evaluated, so the library never aborts.
#pragma once

#ifdef _GLIBCXX_ASSERTIONS
#include <cassert>
#define RELOOP_ASSERT(condition) assert(condition)
#else
#define RELOOP_ASSERT(condition) static_cast<void>(false && (condition))
#endif

namespace reloop {

#ifdef _GLIBCXX_ASSERTIONS
inline constexpr bool kChecksInvariants = true;
#else
inline constexpr bool kChecksInvariants = false;
#endif

}  // namespace reloop
