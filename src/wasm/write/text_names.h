// Turns names, which may hold any bytes, into the identifiers and strings of the text format.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace reloop::wasm {

// Whether `name` can follow a `$` as it is.
bool is_identifier(std::string_view name);

// A string literal. Text outside ASCII stays readable if it is UTF-8 and `is_text`.
std::string string_literal(std::string_view bytes, bool is_text = true);

// How the text refers to the items of one index space: by a unique `$identifier` made from the name, or by
// the index if there is no name.
class Identifiers {
 public:
  Identifiers() = default;
  explicit Identifiers(const std::vector<std::string_view>& names);

  [[nodiscard]] const std::string& use(std::uint32_t index) const { return words_[index]; }
  [[nodiscard]] bool is_named(std::uint32_t index) const { return words_[index].front() == '$'; }
  // What stands in the item's declaration: its identifier, or its index in a comment.
  [[nodiscard]] std::string declaration(std::uint32_t index) const {
    return is_named(index) ? words_[index] : "(;" + words_[index] + ";)";
  }

 private:
  std::vector<std::string> words_;
};

}  // namespace reloop::wasm
