// Numbers as WebAssembly's text format and JSON spell them. No integer passes through a float, and a float is
// rounded once.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ir/type.h"

namespace reloop::formats {

struct Integer {
  bool negative = false;
  std::uint64_t magnitude = 0;

  // In two's complement, if it lies in -2^(width-1) ... 2^width - 1.
  [[nodiscard]] std::optional<std::uint64_t> bits(unsigned width) const;
  [[nodiscard]] std::string decimal() const {
    return (negative && magnitude != 0 ? "-" : "") + std::to_string(magnitude);
  }
};

inline bool is_literal(std::string_view word) {
  return !word.empty() && ((word[0] >= '0' && word[0] <= '9') || word[0] == '-' || word[0] == '+');
}

inline bool is_digits(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789") == std::string_view::npos;
}

// Whether it has a point or an exponent, or is an infinity or a NaN.
bool is_float_literal(std::string_view word);

// `1.0` and `1e3` are integers too.
std::optional<Integer> parse_integer(std::string_view word);

// The bits of a number of this type, if `word` is one.
std::optional<std::uint64_t> parse_number(std::string_view word, ir::Type type);

// Why parse_number refused it.
std::string bad_number_cause(std::string_view word, ir::Type type);

}  // namespace reloop::formats
