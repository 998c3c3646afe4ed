// What a function's own names and text become in JavaScript. It knows nothing of the plan that orders them.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/read/outline.h"

namespace reloop::formats {

inline constexpr std::string_view kJsLabelVariable = "$label";

struct JsSwitch {
  std::string selector;
  std::vector<std::string> cases;  // for each edge but the default, its labels: `case 1:`
};

// Each method throws a Failure, with the place, for what cannot be carried over.
class JsText {
 public:
  virtual ~JsText() = default;

  // With commas between them.
  [[nodiscard]] virtual std::string parameters() const = 0;
  // The statements that come before all blocks.
  [[nodiscard]] virtual std::vector<std::string> prologue() const = 0;
  [[nodiscard]] virtual std::vector<std::string> code(BlockId block) const = 0;
  [[nodiscard]] virtual std::string condition(BlockId block, bool negate) const = 0;
  [[nodiscard]] virtual JsSwitch selection(BlockId block) const = 0;
  // The statement that gives the edge's arguments to its target's parameters.
  [[nodiscard]] virtual std::string assignment(BlockId from, EdgeId edge) const = 0;
  // What a return or a tail call returns, if anything.
  [[nodiscard]] virtual std::string result(BlockId block) const = 0;
};

// Where the function's text shows itself to be in another language, if it does.
std::optional<Error> find_foreign_text(const Outline& outline);

// For text that is JavaScript, which becomes the function's code.
std::unique_ptr<JsText> js_code(const FunctionSource& source, const Outline& outline);

// For text in any language. It is shown in strings, and the function throws before it gets to them.
std::unique_ptr<JsText> js_sketch(const Outline& outline);

// `name` if that is an identifier, and otherwise one that `position` keeps apart from all others.
std::string js_function_name(const std::string& name, std::uint32_t position);

}  // namespace reloop::formats
