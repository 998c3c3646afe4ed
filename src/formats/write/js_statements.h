// Finds where the user's JavaScript statements end, and refuses text that would reach into the code around
// it. This is no parser: text that passes can still have a mistake of its own.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/write/js_expression.h"
#include "formats/write/js_tokens.h"

namespace reloop::formats {

struct JsStatements {
  std::vector<JsSnippet> lines;       // with a semicolon wherever a statement ends with its line
  std::vector<JsToken> scoped_names;  // what `let`, `const` and `class` declare outside all brackets
};

// Each throws Failure. `code` is a block's list of lines.
JsStatements read_js_statements(Json code);
// `part` of the value as one expression, such that a comment at its end hides nothing that follows.
JsExpression read_js_expression(Json value, std::string_view part);

// The tokens of a list of lines or of one value, as far as they can be read.
std::vector<JsToken> js_tokens_of(Json text);
std::vector<JsToken> js_tokens_of(Json value, std::string_view part);
// The second of two operands that stand side by side, as in `i32.add a b`, which no JavaScript has.
std::optional<JsToken> find_foreign_token(const std::vector<JsToken>& tokens);

}  // namespace reloop::formats
