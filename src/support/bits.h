// The bits of numbers, and of bytes as text.
#pragma once

#include <cstdint>
#include <string>

namespace reloop {

// Emscripten's library has no std::bit_cast.
template <class To, class From>
constexpr To cast_bits(From from) {
  return __builtin_bit_cast(To, from);
}

// Two digits, in lower case.
inline std::string hex_digits(std::uint8_t byte) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  return {kDigits[byte >> 4], kDigits[byte & 15]};
}

}  // namespace reloop
