// What the engines that run our output accept: the JS API's limits, and V8's for br_table.
#pragma once

#include <cstdint>

namespace reloop {

inline constexpr std::uint32_t kMaxBodyBytes = 7'654'321;
inline constexpr std::uint32_t kMaxLocals = 50'000;  // parameters included
inline constexpr std::uint32_t kMaxParams = 1'000;
inline constexpr std::uint32_t kMaxResults = 1'000;
inline constexpr std::uint32_t kMaxTableTargets = 65'520;
inline constexpr std::uint32_t kMaxFunctions = 1'000'000;
inline constexpr std::uint32_t kMaxGlobals = 1'000'000;
inline constexpr std::uint32_t kMaxTypes = 1'000'000;
inline constexpr std::uint32_t kMaxSupertypes = 63;  // of one type, directly or not
inline constexpr std::uint32_t kMaxFields = 10'000;
inline constexpr std::uint32_t kMaxFixedArray = 10'000;  // the operands of array.new_fixed
inline constexpr std::uint64_t kPageBytes = 65'536;

}  // namespace reloop
