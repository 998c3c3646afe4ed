#include "formats/json_text.h"

#include <cstdint>

#include "support/bits.h"
#include "support/utf8.h"

namespace reloop::formats {

std::string json_string(std::string_view text) {
  std::string out = "\"";
  out.reserve(text.size() + 2);
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    if (byte >= 0x80) {
      const std::string_view character = text.substr(at, byte < 0xe0 ? 2 : byte < 0xf0 ? 3 : 4);
      const bool is_valid = is_utf8(character);
      if (character == "\u2028" || character == "\u2029") {
        out += character == "\u2028" ? "\\u2028" : "\\u2029";
      } else {
        out += is_valid ? character : "\ufffd";
      }
      if (is_valid) at += character.size() - 1;
    } else if (byte == '"' || byte == '\\' || byte == '\n') {
      out += {'\\', byte == '\n' ? 'n' : text[at]};
    } else if (byte < 0x20 || (byte == '<' && text.substr(at + 1, 1).find_first_of("/!") == 0)) {
      out += "\\u00" + hex_digits(byte);
    } else {
      out += text[at];
    }
  }
  out += '"';
  return out;
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  std::size_t written = 0;
  std::uint32_t bits = 0;
  unsigned pending = 0;
  for (const char byte : bytes) {
    bits = bits << 8 | static_cast<unsigned char>(byte);
    for (pending += 8; pending >= 6; pending -= 6)
      text[written++] = kBase64Digits[bits >> (pending - 6) & 63];
  }
  if (pending > 0) text[written] = kBase64Digits[bits << (6 - pending) & 63];
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string bytes;
  std::uint32_t bits = 0;
  unsigned pending = 0;
  for (const char digit : text.substr(0, text.find_last_not_of("= \r\n") + 1)) {
    if (digit == ' ' || digit == '\r' || digit == '\n') continue;
    const std::uint32_t value = kBase64Values[static_cast<unsigned char>(digit)];
    if (value == kNotBase64) return std::nullopt;
    bits = bits << 6 | value;
    pending += 6;
    if (pending >= 8) bytes += static_cast<char>(bits >> (pending -= 8));
  }
  return pending == 6 ? std::nullopt : std::optional(std::move(bytes));
}

}  // namespace reloop::formats
