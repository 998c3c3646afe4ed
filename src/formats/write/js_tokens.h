// Splits the user's JavaScript into tokens: enough to tell code from comments and strings, and to pair
// brackets.
#pragma once

#include <string_view>
#include <vector>

#include "formats/read/json.h"

namespace reloop::formats {

// A template literal counts as the arguments of a call: `a${x}b${y}` has the tokens of (x, y).
struct JsToken {
  // A word after a dot is a Property, even if it is spelt as a keyword.
  enum class Kind : std::uint8_t { Name, Property, Keyword, Literal, Punctuator };

  Kind kind;
  std::string_view text;
  std::string_view spelling;  // in `source`; it differs from `text` only for a part of a template
  Json source;
  bool starts_line;

  [[nodiscard]] bool is_operand() const { return kind != Kind::Keyword && kind != Kind::Punctuator; }
  // Whether it is one of these keywords or punctuators, which are separated by spaces.
  [[nodiscard]] bool is(std::string_view choices) const;
  [[noreturn]] void fail(std::string cause) const { source.fail(std::move(cause), spelling); }
};

class JsLexer {
 public:
  // Adds the tokens of the next line. Throws a Failure for a string that it does not close.
  void read(Json line) { read(line, line.text()); }
  // The same for a part of the line.
  void read(Json line, std::string_view part);
  // Throws a Failure if a comment is still open.
  void finish() const;

  std::vector<JsToken> tokens;
  bool ends_in_line_comment = false;

 private:
  bool skip_space_or_comment();
  void take(JsToken::Kind kind, std::size_t size, std::string_view text = {});
  void take_word();
  void take_delimited();
  void take_template_part();
  void take_punctuator();
  [[nodiscard]] bool starts_regular_expression() const;

  Json line_;
  std::string_view rest_;
  bool starts_line_ = true;
  Json open_comment_;         // the line in which it began
  std::vector<bool> braces_;  // those that are open in this line; true for the `${` of a template
};

// Whether it can name a variable or a function, in a script and in a module.
bool is_js_identifier(std::string_view name);

}  // namespace reloop::formats
