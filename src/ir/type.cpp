#include "ir/type.h"

#include <algorithm>
#include <array>

#include "support/table.h"

namespace reloop::ir {
namespace {

constexpr std::array<std::string_view, index_of(Type::FirstDefined)> kTypeNames = {
    "i32",         "i64",           "f32",        "f64",    "v128",      "funcref",  "externref",
    "exnref",      "anyref",        "eqref",      "i31ref", "structref", "arrayref", "nullref",
    "nullfuncref", "nullexternref", "nullexnref", "void",   "i8",        "i16",      "a reference"};

// From Type::FuncRef on.
constexpr std::array<std::string_view, kValueTypes - index_of(Type::FuncRef)> kHeapNames = {
    "func", "extern", "exn", "any", "eq", "i31", "struct", "array", "none", "nofunc", "noextern", "noexn"};

std::optional<Type> find_word(std::span<const std::string_view> words, Type first, std::string_view name) {
  const auto found = std::find(words.begin(), words.end(), name);
  if (found == words.end()) return std::nullopt;
  return static_cast<Type>(index_of(first) + (found - words.begin()));
}

}  // namespace

std::string name_of(Type type, std::string_view defined_word) {
  if (type < Type::FirstDefined || nullable(type) == Type::UnknownRef)
    return std::string(kTypeNames[index_of(nullable(type))]);
  return (is_non_null(type) ? "(ref " : "(ref null ") + heap_name_of(type, defined_word) + ")";
}

std::string heap_name_of(Type reference, std::string_view defined_word) {
  if (!is_defined(reference))
    return std::string(kHeapNames[index_of(nullable(reference)) - index_of(Type::FuncRef)]);
  return defined_word.empty() ? std::to_string(defined_index(reference)) : std::string(defined_word);
}

std::span<const std::string_view> type_words() { return std::span(kTypeNames).first(kValueTypes); }

std::optional<Type> find_type(std::string_view name) { return find_word(type_words(), Type::I32, name); }

std::optional<Type> find_heap_type(std::string_view name) {
  return find_word(kHeapNames, Type::FuncRef, name);
}

}  // namespace reloop::ir
