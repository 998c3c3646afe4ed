#include "formats/literals.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "support/bits.h"
#include "support/failure.h"

namespace reloop::formats {
namespace {

// digits * 10^exponent, or in hexadecimal digits * 2^exponent. Without a point, no locale can misread it.
struct Numeral {
  bool is_hex = false;
  std::string digits;
  std::int64_t exponent = 0;
};

bool take_prefix(std::string_view& word, std::string_view prefix) {
  if (!word.starts_with(prefix)) return false;
  word.remove_prefix(prefix.size());
  return true;
}

// Returns whether the sign is a minus.
bool take_sign(std::string_view& word) { return !take_prefix(word, "+") && take_prefix(word, "-"); }

// An underscore may stand between two digits.
std::string take_digits(std::string_view& word, bool is_hex) {
  const auto is_digit = [&](std::size_t at) {
    if (at >= word.size()) return false;
    const int lower = word[at] | 0x20;
    return (word[at] >= '0' && word[at] <= '9') || (is_hex && lower >= 'a' && lower <= 'f');
  };
  std::string digits;
  while (is_digit(0)) {
    digits += word[0];
    word.remove_prefix(is_digit(2) && word[1] == '_' ? 2 : 1);
  }
  return digits;
}

std::optional<std::uint64_t> whole_number(std::string_view digits, int base) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  return error == std::errc() && end == digits.data() + digits.size() ? std::optional(number) : std::nullopt;
}

std::optional<Numeral> parse_numeral(std::string_view word) {
  Numeral numeral{.is_hex = take_prefix(word, "0x") || take_prefix(word, "0X")};
  numeral.digits = take_digits(word, numeral.is_hex);
  if (numeral.digits.empty()) return std::nullopt;
  if (take_prefix(word, ".")) {
    const std::string fraction = take_digits(word, numeral.is_hex);
    numeral.digits += fraction;
    numeral.exponent = -static_cast<std::int64_t>(fraction.size()) * (numeral.is_hex ? 4 : 1);
  }
  if (take_prefix(word, numeral.is_hex ? "p" : "e") || take_prefix(word, numeral.is_hex ? "P" : "E")) {
    const bool negative = take_sign(word);
    const std::string digits = take_digits(word, false);
    if (digits.empty()) return std::nullopt;
    constexpr std::uint64_t kHuge = std::uint64_t{1} << 40;
    const auto power = static_cast<std::int64_t>(std::min(whole_number(digits, 10).value_or(kHuge), kHuge));
    numeral.exponent += negative ? -power : power;
  }
  return word.empty() ? std::optional(numeral) : std::nullopt;
}

template <class Float, class Bits>
std::optional<std::uint64_t> parse_float(std::string_view word) {
  constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
  constexpr Bits kQuiet = Bits{1} << (std::numeric_limits<Float>::digits - 2);
  constexpr Bits kInfinity = kSign - 2 * kQuiet;
  const Bits sign = take_sign(word) ? kSign : 0;
  if (word == "inf") return sign | kInfinity;
  if (word == "nan") return sign | kInfinity | kQuiet;
  if (take_prefix(word, "nan:0x")) {
    const std::uint64_t payload = whole_number(take_digits(word, true), 16).value_or(0);
    if (!word.empty() || payload == 0 || payload >= 2 * kQuiet) return std::nullopt;
    return sign | kInfinity | payload;
  }
  const std::optional<Numeral> numeral = parse_numeral(word);
  if (!numeral) return std::nullopt;
  const std::string text = (numeral->is_hex ? "0x" + numeral->digits + "p" : numeral->digits + "e") +
                           std::to_string(numeral->exponent);
  const auto number = static_cast<Float>(sizeof(Float) == 4 ? std::strtof(text.c_str(), nullptr)
                                                            : std::strtod(text.c_str(), nullptr));
  if (std::isinf(number)) return std::nullopt;
  return sign | cast_bits<Bits>(number);
}

}  // namespace

std::optional<std::uint64_t> Integer::bits(unsigned width) const {
  const std::uint64_t mask = UINT64_MAX >> (64 - width);
  if (magnitude > (negative ? mask / 2 + 1 : mask)) return std::nullopt;
  return (negative ? 0 - magnitude : magnitude) & mask;
}

bool is_float_literal(std::string_view word) {
  const bool is_hex = word.find_first_of("xX") != std::string_view::npos;
  return word.find_first_of(is_hex ? ".pPn" : ".eEn") != std::string_view::npos;
}

std::optional<Integer> parse_integer(std::string_view word) {
  const bool negative = take_sign(word);
  if (const auto plain = whole_number(word, 10)) return Integer{negative, *plain};
  std::optional<Numeral> numeral = parse_numeral(word);
  if (!numeral || (numeral->is_hex && numeral->exponent != 0)) return std::nullopt;
  std::string& digits = numeral->digits;
  if (digits.find_first_not_of('0') == std::string::npos) return Integer{negative, 0};
  for (; numeral->exponent < 0 && digits.back() == '0'; ++numeral->exponent) digits.pop_back();
  if (numeral->exponent < 0 || numeral->exponent > std::numeric_limits<std::uint64_t>::digits10)
    return std::nullopt;
  digits.append(static_cast<std::size_t>(numeral->exponent), '0');
  const auto magnitude = whole_number(digits, numeral->is_hex ? 16 : 10);
  return magnitude ? std::optional(Integer{negative, *magnitude}) : std::nullopt;
}

std::optional<std::uint64_t> parse_number(std::string_view word, ir::Type type) {
  if (type == ir::Type::F32) return parse_float<float, std::uint32_t>(word);
  if (type == ir::Type::F64) return parse_float<double, std::uint64_t>(word);
  if (type != ir::Type::I32 && type != ir::Type::I64) return std::nullopt;
  const std::optional<Integer> number = parse_integer(word);
  return number ? number->bits(type == ir::Type::I32 ? 32 : 64) : std::nullopt;
}

std::string bad_number_cause(std::string_view word, ir::Type type) {
  const std::string name(ir::name_of(type));
  if (!ir::is_number(type)) {
    return "the literal " + quote(word) + " cannot be a " + name + "; assign " +
           (type == ir::Type::V128 ? "v128.const" : "ref.null") + " to a variable";
  }
  std::string_view unsigned_word = word;
  take_sign(unsigned_word);
  if (!parse_numeral(unsigned_word)) return quote(word) + " is not a valid " + name + " literal";
  if (ir::is_integer(type) && is_float_literal(word) && !parse_integer(word)) {
    return quote(word) + " is not an integer that fits " + name;
  }
  return quote(word) + " is out of range for " + name;
}

}  // namespace reloop::formats
