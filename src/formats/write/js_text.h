// What a function's own names and text become in JavaScript. It knows nothing of the plan that orders them.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/read/outline.h"
#include "formats/write/js_expression.h"
#include "formats/write/js_tags.h"

namespace reloop::formats {

inline constexpr std::string_view kJsLabelVariable = "$label";
inline constexpr std::string_view kJsDefaultCase = "default:";
// An Error with this property stands for a trap, which no handler catches.
inline constexpr std::string_view kJsTrapProperty = "$trap";

struct JsSwitch {
  std::string selector;
  std::vector<std::string> cases;  // for each edge but the default, its labels: `case 1:`
};

// A clause of `catch`.
struct JsClause {
  std::string test;        // empty if it catches all
  std::string assignment;  // to its target's parameters, if there are any
  bool matches_traps = false;
};

// Each method throws a Failure, with the place, for what cannot be carried over.
class JsText {
 public:
  virtual ~JsText() = default;

  // With commas between them.
  [[nodiscard]] virtual std::string parameters() const = 0;
  // The statements that come before all blocks.
  [[nodiscard]] virtual std::vector<std::string> prologue() const = 0;
  [[nodiscard]] virtual std::vector<JsSnippet> code(BlockId block) const = 0;
  // Whether its code declares something for the block alone.
  [[nodiscard]] virtual bool declares_names(BlockId block) const = 0;
  [[nodiscard]] virtual JsExpression condition(BlockId block) const = 0;
  [[nodiscard]] virtual JsSwitch selection(BlockId block) const = 0;
  // The statement that gives the edge's arguments to its target's parameters.
  [[nodiscard]] virtual std::string assignment(BlockId from, EdgeId edge) const = 0;
  [[nodiscard]] virtual JsClause clause(BlockId from, HandlerId handler) const = 0;
  // The `return` or `throw` of a block without edges. Empty for a return without a value.
  [[nodiscard]] virtual std::string exit(BlockId block) const = 0;
  // `wanted`, which starts with a dollar sign, or a longer name if the function's own text has that one.
  [[nodiscard]] virtual std::string spare_name(std::string wanted) const = 0;

  [[nodiscard]] std::string exception_variable() const { return spare_name("$error"); }
};

// Where the function's text shows itself to be in another language, if it does.
std::optional<Error> find_foreign_text(const Outline& outline);

// For text that is JavaScript, which becomes the function's code.
std::unique_ptr<JsText> js_code(const FunctionSource& source, const Outline& outline, const JsTags& tags);

// For text in any language. It is shown in strings, and the function throws before it gets to them.
std::unique_ptr<JsText> js_sketch(const Outline& outline);

}  // namespace reloop::formats
