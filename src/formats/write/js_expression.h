// Pieces of JavaScript text, which keep their origin on the way to the output.
#pragma once

#include <string>
#include <vector>

#include "formats/read/json.h"
#include "reloop/engine.h"

namespace reloop::formats {

// A line of statements, or an expression.
struct JsSnippet {
  std::string text;
  Json at;                // the position that holds for it, if any
  BlockId block = kNone;  // whose text it is
  bool starts_block = false;
  bool is_expression = false;  // It is a line with one expression and its semicolon, and nothing else.
};

// How tightly an expression holds together, from the most to the least.
enum class JsBinding : std::uint8_t {
  Operand,     // `f(x).y`, which may follow a `!`
  Operation,   // `a < b`, which may stand beside `&&`
  Assignment,  // `a = b ? c : d`, which may stand in a list
  Loose,       // `a, b`, or text that only parentheses keep in one piece
};

struct JsExpression {
  std::string text;
  JsBinding binding = JsBinding::Loose;

  // The text for a place that takes expressions up to `loosest`.
  [[nodiscard]] std::string within(JsBinding loosest) const {
    return binding <= loosest ? text : "(" + text + ")";
  }
};

// One test, or several that `&&` and `||` join.
class JsCondition {
 public:
  enum class Joiner : std::uint8_t { None, And, Or };

  JsCondition() = default;
  JsCondition(JsSnippet test, JsBinding binding) : terms_{{std::move(test), binding}} {}

  void negate();
  void join(Joiner joiner, JsCondition right);

  [[nodiscard]] std::size_t size() const { return terms_.size(); }
  // Whether its negation would be written with fewer `!`.
  [[nodiscard]] bool is_negative() const;
  // Its text, in pieces.
  [[nodiscard]] std::vector<JsSnippet> spell() const;

  // Whether it may read what `let` or `const` declares just before it, and so cannot leave that scope.
  bool needs_its_scope = false;

 private:
  struct Term {
    JsSnippet test;
    JsBinding binding;
    bool is_negated = false;
    Joiner joiner = Joiner::None;  // to the term before it
    std::uint8_t opens = 0;        // parentheses
    std::uint8_t closes = 0;
  };

  void group_unless(Joiner joiner);

  std::vector<Term> terms_;
  Joiner outermost_ = Joiner::None;
};

}  // namespace reloop::formats
