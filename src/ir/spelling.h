// Immediates as WebAssembly's text format spells them.
#pragma once

#include <string>

#include "ir/operation.h"

namespace reloop::ir {

// The value of a number or a vector, which reads back to the same bits: `-1`, `0.1`, `-inf`, `nan:0x1` or
// `i32x4 0x0 ...`.
std::string spell_constant(const Operation& constant);

// Spells types, with a word of the caller's for each defined one.
struct TypeSpelling {
  std::vector<std::string> words;  // by index in the TypeStore

  std::string operator()(Type type) const { return name_of(type, word_in(type)); }
  // Such as ` (param i32 f64)`, with its space; nothing for no types.
  [[nodiscard]] std::string list(const char* keyword, std::span<const Type> types) const;
  // The immediate of a ref.null, a ref.test or a ref.cast.
  [[nodiscard]] std::string immediate(const Operation& operation) const;

 private:
  [[nodiscard]] std::string_view word_in(Type type) const {
    return is_defined(type) ? std::string_view(words[defined_index(type)]) : std::string_view();
  }
};

// Appends the immediates that need no module to spell, each after a space: constants, offsets, alignments and
// lanes. Indices and types are left to the caller.
void append_plain_immediates(std::string& text, const Operation& operation);

}  // namespace reloop::ir
