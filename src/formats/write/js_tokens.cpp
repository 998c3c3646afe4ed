#include "formats/write/js_tokens.h"

#include <algorithm>
#include <bit>

namespace reloop::formats {
namespace {

constexpr std::string_view kReservedOperands = "arguments eval false null super this true";
constexpr std::string_view kReservedWords =
    "await break case catch class const continue debugger default delete do else enum export extends finally "
    "for function if import in instanceof let new return static switch throw try typeof var void while with "
    "yield";
constexpr std::string_view kReservedInModules = "implements interface package private protected public";

bool is_among(std::string_view word, std::string_view choices) {
  for (std::size_t at = choices.find(word); at != std::string_view::npos; at = choices.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || choices[at - 1] == ' ') && (end == choices.size() || choices[end] == ' ')) return true;
  }
  return false;
}

bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word_byte(char c) {
  return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || is_decimal_digit(c) || c == '_' || c == '$' ||
         (c & 0x80) != 0;
}

// JavaScript allows every letter of Unicode. These are the letters of its common scripts, since the whole
// table is large: Latin, Greek, Cyrillic, Armenian, Hebrew, Arabic, Devanagari, Thai, kana, Chinese and
// Hangul.
bool is_known_letter(char32_t code) {
  constexpr std::pair<char32_t, char32_t> kLetters[] = {
      {0xaa, 0xaa},     {0xb5, 0xb5},     {0xba, 0xba},     {0xc0, 0xd6},     {0xd8, 0xf6},
      {0xf8, 0x2c1},    {0x386, 0x386},   {0x388, 0x38a},   {0x38c, 0x38c},   {0x38e, 0x3a1},
      {0x3a3, 0x3f5},   {0x3f7, 0x481},   {0x48a, 0x52f},   {0x531, 0x556},   {0x561, 0x587},
      {0x5d0, 0x5ea},   {0x620, 0x64a},   {0x904, 0x939},   {0xe01, 0xe30},   {0x1e00, 0x1f15},
      {0x3041, 0x3096}, {0x30a1, 0x30fa}, {0x30fc, 0x30ff}, {0x4e00, 0x9fef}, {0xac00, 0xd7a3}};
  return std::any_of(std::begin(kLetters), std::end(kLetters),
                     [&](const auto& range) { return range.first <= code && code <= range.second; });
}

// Removes the first character from UTF-8 text that does not start with ASCII.
char32_t take_character(std::string_view& text) {
  const auto first = static_cast<unsigned char>(text[0]);
  const std::size_t size = std::min<std::size_t>(std::countl_one(first), text.size());
  char32_t code = first & (0x7f >> size);
  for (const char byte : text.substr(1, size - 1)) code = code << 6 | (byte & 0x3f);
  text.remove_prefix(size);
  return code;
}

}  // namespace

bool is_js_identifier(std::string_view name) {
  if (name.empty() || is_decimal_digit(name[0]) || !std::all_of(name.begin(), name.end(), is_word_byte))
    return false;
  for (std::string_view rest = name; !rest.empty();) {
    if ((rest[0] & 0x80) == 0) {
      rest.remove_prefix(1);
    } else if (!is_known_letter(take_character(rest))) {
      return false;
    }
  }
  return !is_among(name, kReservedWords) && !is_among(name, kReservedOperands) &&
         !is_among(name, kReservedInModules);
}

bool JsToken::is(std::string_view choices) const { return !is_operand() && is_among(text, choices); }

void JsLexer::read(Json line, std::string_view part) {
  line_ = line;
  rest_ = part;
  starts_line_ = true;
  ends_in_line_comment = false;
  braces_.clear();
  while (!rest_.empty()) {
    const char first = rest_[0];
    const bool may_skip =
        open_comment_ || first == '/' || static_cast<unsigned char>(first) <= ' ' || first == '\xc2';
    if (may_skip && skip_space_or_comment()) continue;
    if (is_word_byte(first) || (first == '.' && rest_.size() > 1 && is_decimal_digit(rest_[1]))) {
      take_word();
    } else if (first == '"' || first == '\'' || (first == '/' && starts_regular_expression())) {
      take_delimited();
    } else if (first == '`' || (first == '}' && !braces_.empty() && braces_.back())) {
      take_template_part();
    } else {
      take_punctuator();
    }
  }
  if (std::find(braces_.begin(), braces_.end(), true) != braces_.end())
    line.fail("a template literal must end in the line where it starts");
}

void JsLexer::finish() const {
  if (open_comment_) open_comment_.fail("this comment has no '*/'");
}

bool JsLexer::skip_space_or_comment() {
  std::size_t size = 0;
  if (open_comment_) {
    size = rest_.find("*/");
    if (size != std::string_view::npos) {
      size += 2;
      open_comment_ = {};
    }
  } else if (rest_.starts_with("/*")) {
    size = 2;
    open_comment_ = line_;
  } else if (rest_.starts_with("//")) {
    size = rest_.find_first_of("\r\n");
    ends_in_line_comment = size == std::string_view::npos;
  } else {
    size = rest_.starts_with("\xc2\xa0") ? 2 : rest_.find_first_not_of(" \t\r\n\v\f");
  }
  const std::string_view skipped = rest_.substr(0, size);
  if (skipped.find_first_of("\r\n") != std::string_view::npos) starts_line_ = true;
  rest_.remove_prefix(skipped.size());
  return !skipped.empty();
}

void JsLexer::take(JsToken::Kind kind, std::size_t size, std::string_view text) {
  const std::string_view spelling = rest_.substr(0, size);
  tokens.push_back(
      {kind, text.empty() ? spelling : text, spelling, line_, std::exchange(starts_line_, false)});
  rest_.remove_prefix(spelling.size());
}

void JsLexer::take_word() {
  const bool is_number = is_decimal_digit(rest_[0]) || rest_[0] == '.';
  std::size_t size = 1;
  while (size < rest_.size() && (is_word_byte(rest_[size]) || (is_number && rest_[size] == '.'))) ++size;
  if (is_number) return take(JsToken::Kind::Literal, size);
  if (!tokens.empty() && tokens.back().is(".")) return take(JsToken::Kind::Property, size);
  take(is_among(rest_.substr(0, size), kReservedWords) ? JsToken::Kind::Keyword : JsToken::Kind::Name, size);
}

// A string, or a regular expression with its flags.
void JsLexer::take_delimited() {
  const bool is_pattern = rest_[0] == '/';
  bool in_class = false;
  for (std::size_t at = 1; at < rest_.size() && rest_[at] != '\n' && rest_[at] != '\r'; ++at) {
    if (rest_[at] == rest_[0] && !in_class) {
      std::size_t end = at + 1;
      while (is_pattern && end < rest_.size() && is_word_byte(rest_[end])) ++end;
      return take(JsToken::Kind::Literal, end);
    }
    if (is_pattern && (rest_[at] == '[' || rest_[at] == ']')) in_class = rest_[at] == '[';
    if (rest_[at] == '\\') ++at;
  }
  line_.fail(
      std::string(is_pattern ? "a regular expression" : "a string") + " must end in the line where it starts",
      rest_.substr(0, 1));
}

// From a backtick or the brace that ends a substitution, to the next backtick or `${`.
void JsLexer::take_template_part() {
  const bool is_first = rest_[0] == '`';
  if (!is_first) braces_.pop_back();
  for (std::size_t at = 1; at < rest_.size(); ++at) {
    if (rest_[at] == '`') {
      if (is_first) take(JsToken::Kind::Punctuator, 0, "(");
      return take(JsToken::Kind::Punctuator, at + 1, ")");
    }
    if (rest_.substr(at).starts_with("${")) {
      braces_.push_back(true);
      return take(JsToken::Kind::Punctuator, at + 2, is_first ? "(" : ",");
    }
    if (rest_[at] == '\\') ++at;
  }
  line_.fail("a template literal must end in the line where it starts", rest_.substr(0, 1));
}

// An operator that assigns, such as `+=`, is taken as two, so that each `=` by itself is an assignment.
void JsLexer::take_punctuator() {
  if (rest_[0] == '{') braces_.push_back(false);
  if (rest_[0] == '}' && !braces_.empty()) braces_.pop_back();
  const std::size_t size = is_among(rest_.substr(0, 3), "... === !== >>>")                    ? 3
                           : is_among(rest_.substr(0, 2), "++ -- => == != <= >= << >> && ||") ? 2
                                                                                              : 1;
  take(JsToken::Kind::Punctuator, size);
}

// A slash divides if it follows a value. At the start of a line, where either may stand, a space after it
// decides.
bool JsLexer::starts_regular_expression() const {
  if (tokens.empty() || !(tokens.back().is_operand() || tokens.back().is(") ] } ++ --"))) return true;
  return starts_line_ && !rest_.starts_with("/ ") && !rest_.starts_with("/= ");
}

}  // namespace reloop::formats
