#include "wasm/write/text_names.h"

#include <algorithm>
#include <unordered_set>

#include "support/bits.h"
#include "support/utf8.h"

namespace reloop::wasm {
namespace {

bool is_identifier_character(char character) {
  return character > ' ' && character < 0x7f &&
         std::string_view("\",;()[]{}").find(character) == std::string_view::npos;
}

}  // namespace

bool is_identifier(std::string_view name) {
  return !name.empty() && std::all_of(name.begin(), name.end(), is_identifier_character);
}

std::string string_literal(std::string_view bytes, bool is_text) {
  const bool keeps_high_bytes = is_text && is_utf8(bytes);
  std::string literal = "\"";
  for (const char character : bytes) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte == '"' || byte == '\\') {
      literal += {'\\', character};
    } else if (byte < ' ' || byte == 0x7f || (byte > 0x7f && !keeps_high_bytes)) {
      literal += "\\" + hex_digits(byte);
    } else {
      literal += character;
    }
  }
  return literal + '"';
}

Identifiers::Identifiers(const std::vector<std::string_view>& names) : words_(names.size()) {
  std::unordered_set<std::string_view> taken;
  for (std::size_t i = 0; i < names.size(); ++i) {
    std::string& word = words_[i];
    if (names[i].empty()) {
      word = std::to_string(i);
      continue;
    }
    word = '$';
    for (const char character : names[i]) word += is_identifier_character(character) ? character : '_';
    while (taken.contains(word)) word += '.' + std::to_string(i);
    taken.insert(word);
  }
}

}  // namespace reloop::wasm
