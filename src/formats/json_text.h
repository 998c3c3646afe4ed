// Writing JSON, and the base64 that carries bytes inside it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace reloop::formats {

// As a JSON string, which is also a JavaScript string that is safe in an HTML script element. Bytes that are
// not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

// Builds `{"key": value, ...}` or `[value, ...]` on one line. Values are JSON text.
class JsonList {
 public:
  JsonList& add(std::string_view value) {
    text_.append(text_.empty() ? "" : ", ").append(value);
    return *this;
  }
  JsonList& add(std::string_view key, std::string_view value) {
    text_.append(text_.empty() ? "\"" : ", \"").append(key).append("\": ").append(value);
    return *this;
  }
  JsonList& add_string(std::string_view key, std::string_view text) { return add(key, json_string(text)); }
  JsonList& add_number(std::string_view key, std::uint64_t number) {
    return add(key, std::to_string(number));
  }

  [[nodiscard]] bool empty() const { return text_.empty(); }
  [[nodiscard]] const std::string& inside() const { return text_; }
  [[nodiscard]] std::string object() const { return "{" + text_ + "}"; }
  [[nodiscard]] std::string array() const { return "[" + text_ + "]"; }

 private:
  std::string text_;
};

inline constexpr std::string_view kBase64Digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
inline constexpr std::uint8_t kNotBase64 = 64;
// By character.
inline constexpr std::array<std::uint8_t, 256> kBase64Values = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(kNotBase64);
  for (std::uint8_t i = 0; i < kNotBase64; ++i) values[static_cast<unsigned char>(kBase64Digits[i])] = i;
  return values;
}();

std::string to_base64(std::string_view bytes);
// Padding is optional, and white space is skipped.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace reloop::formats
