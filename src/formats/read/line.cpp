#include "formats/read/line.h"

#include <algorithm>

#include "formats/literals.h"
#include "formats/read/missing_features.h"
#include "support/tuning.h"

namespace reloop::formats {
namespace {

bool separates_words(char c) { return c == ' ' || c == ',' || c == '\t' || c == '\n' || c == '\r'; }

bool is_reserved(char c) {
  return c == '=' || c == ':' || c == '(' || c == ')' || c == '[' || c == ']' || c == '{' || c == '}';
}

// If a quoted name starts at `at`, where its closing quote stands. Else `at`. It is a whole word, or the
// value of a setting such as `likely=`.
RELOOP_ALWAYS_INLINE std::size_t skip_quoted(std::string_view text, std::size_t at) {
  if (text[at] != '"' || (at > 0 && !separates_words(text[at - 1]) && text[at - 1] != '=')) return at;
  std::size_t end = at + 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return end < text.size() && (end + 1 == text.size() || separates_words(text[end + 1])) ? end : at;
}

std::string unquoted(std::string_view word) {
  std::string name;
  for (std::size_t at = 1; at + 1 < word.size(); ++at) {
    if (word[at] == '\\') ++at;
    name += word[at];
  }
  return name;
}

void skip_separators(std::string_view& text) {
  while (!text.empty() && separates_words(text[0])) text.remove_prefix(1);
}

// The next word, which ends at a colon too, and the separators after it.
std::string_view take_declared_word(std::string_view& text) {
  skip_separators(text);
  std::size_t size = 0;
  while (size < text.size() && !separates_words(text[size]) && text[size] != ':') ++size;
  const std::string_view word = text.substr(0, size);
  text.remove_prefix(size);
  skip_separators(text);
  return word;
}

std::string_view take_name(Json source, std::string_view& text, const char* thing) {
  const std::string_view name = take_declared_word(text);
  if (!is_variable_name(name)) {
    source.fail(quote(name) + " cannot name a " + thing +
                    ": a name is a word without '=', ':' or "
                    "brackets that starts with neither a digit nor a sign",
                name);
  }
  return name;
}

Declaration take_declaration(Json source, std::string_view& text, const ModuleNames& names) {
  Declaration declaration{take_name(source, text, "variable")};
  if (text.starts_with(':')) {
    text.remove_prefix(1);
    declaration.type = parse_type(source, take_type(text), names);
  }
  return declaration;
}

}  // namespace

void split_words(std::string_view text, std::vector<std::string_view>& words) {
  words.clear();
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t start = at;
    while (at < text.size() && !separates_words(text[at])) at = skip_quoted(text, at) + 1;
    if (at > start) words.emplace_back(text.data() + start, at - start);
  }
}

std::size_t find_assignment(std::string_view line) {
  for (std::size_t at = 0; at < line.size(); at = skip_quoted(line, at) + 1) {
    if (line[at] == '=' && (at == 0 || separates_words(line[at - 1])) &&
        (at + 1 == line.size() || separates_words(line[at + 1]))) {
      return at;
    }
  }
  return std::string_view::npos;
}

bool is_variable_name(std::string_view word) {
  return !word.empty() && !is_literal(word) &&
         std::none_of(word.begin(), word.end(), [](char c) { return is_reserved(c) || separates_words(c); });
}

std::string quoted_name(std::string_view name) {
  std::string word = "\"";
  for (const char c : name) {
    if (c == '"' || c == '\\') word += '\\';
    word += c;
  }
  return word + '"';
}

std::string_view take_type(std::string_view& text) {
  skip_separators(text);
  if (!text.starts_with('(')) return take_declared_word(text);
  const std::string_view type = text.substr(0, std::min(text.find(')'), text.size() - 1) + 1);
  text.remove_prefix(type.size());
  skip_separators(text);
  return type;
}

ir::Type parse_heap_type(Json source, std::string_view word, const ModuleNames& names) {
  if (const std::optional<ir::Type> type = ir::find_heap_type(word)) return *type;
  if (names.types.find(word) == kNone) refuse_missing_type(source, std::string(word) + "ref");
  return ir::defined_type(names.canonical(names.types.resolve(source, word)));
}

ir::Type parse_type(Json source, std::string_view text, const ModuleNames& names) {
  if (const std::optional<ir::Type> type = ir::find_type(text)) return *type;
  if (text.starts_with('(')) {
    std::vector<std::string_view> words;
    if (text.ends_with(')')) split_words(text.substr(1, text.size() - 2), words);
    const bool is_nullable = words.size() == 3 && words[1] == "null";
    if (words.size() != (is_nullable ? 3 : 2) || words[0] != "ref")
      source.fail("expected (ref TYPE) or (ref null TYPE), not " + quote(text), text);
    const ir::Type type = parse_heap_type(source, words.back(), names);
    return is_nullable ? type : ir::non_null(type);
  }
  refuse_missing_type(source, text);
  if (names.types.find(text) != kNone)
    source.fail("a value has a reference to the type " + quote(text), text,
                "(ref " + std::string(text) + ")");
  source.fail(
      "unknown type " + quote(text) +
          ": the types are i32, i64, f32, f64, v128, and references such as funcref and (ref null NAME)",
      text, nearest(text, ir::type_words()));
}

void parse_declarations(Json source, std::string_view text, const ModuleNames& names,
                        std::vector<Declaration>& declarations) {
  declarations.clear();
  for (skip_separators(text); !text.empty();) declarations.push_back(take_declaration(source, text, names));
}

Declaration parse_declaration(Json source, const ModuleNames& names) {
  std::string_view text = source.string();
  const Declaration declaration = take_declaration(source, text, names);
  if (!text.empty()) source.fail("expected 'name' or 'name: type', not " + quote(source.text()), text);
  return declaration;
}

Declaration parse_parameter(Json source, const ModuleNames& names) {
  if (source.string().starts_with('(')) return {{}, parse_type(source, source.text(), names)};
  const Declaration declaration = parse_declaration(source, names);
  return declaration.type != ir::kOpenType ? declaration
                                           : Declaration{{}, parse_type(source, declaration.name, names)};
}

FieldDeclaration parse_field(Json source, const ModuleNames& names) {
  FieldDeclaration field;
  std::string_view text = source.string();
  if (text.find(':') != std::string_view::npos) {
    field.name = take_name(source, text, "field");
    if (text.starts_with(':')) text.remove_prefix(1);
  }
  std::string_view type = take_type(text);
  field.is_mutable = type == "mut";
  if (field.is_mutable) type = take_type(text);
  if (!text.empty())
    source.fail("expected 'name: type' or 'name: mut type', not " + quote(source.text()), text);
  field.type = type == "i8" ? ir::Type::I8 : type == "i16" ? ir::Type::I16 : parse_type(source, type, names);
  return field;
}

std::uint32_t Namespace::find(std::string_view word) const {
  const std::uint32_t index = names.find(word);
  const bool is_quoted =
      index == kNone && !word.empty() && skip_quoted(word, 0) + 1 == word.size() && word.size() > 1;
  return is_quoted ? names.find(unquoted(word)) : index;
}

std::uint32_t Namespace::resolve(Json source, std::string_view word) const {
  std::uint64_t index = find(word);
  if (is_digits(word) || source.is(JsonKind::Number)) {
    const std::optional<Integer> position = parse_integer(word);
    index = position && !position->negative ? position->magnitude : kNone;
  }
  if (index >= names.names().size()) {
    source.fail("unknown " + std::string(kind) + " " + quote(word), word, suggestion_for(word));
  }
  return static_cast<std::uint32_t>(index);
}

std::string Namespace::suggestion_for(std::string_view word) const {
  const bool is_quoted = word.size() > 1 && word.starts_with('"');
  const std::string_view near = nearest(is_quoted ? unquoted(word) : std::string(word), names.names());
  if (!near.empty()) return is_quoted ? quoted_name(near) : std::string(near);
  // The word may be the start of a name that needs quotes.
  for (const std::string_view name : names.names()) {
    if (name.size() > word.size() && name.starts_with(word) && separates_words(name[word.size()]))
      return quoted_name(name);
  }
  return {};
}

}  // namespace reloop::formats
