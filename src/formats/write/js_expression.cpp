#include "formats/write/js_expression.h"

#include <algorithm>

namespace reloop::formats {

void JsCondition::negate() {
  const auto swap = [](Joiner& joiner) {
    if (joiner != Joiner::None) joiner = joiner == Joiner::And ? Joiner::Or : Joiner::And;
  };
  swap(outermost_);
  for (Term& term : terms_) {
    swap(term.joiner);
    term.is_negated = !term.is_negated;
  }
}

void JsCondition::group_unless(Joiner joiner) {
  if (outermost_ == Joiner::None || outermost_ == joiner) return;
  ++terms_.front().opens;
  ++terms_.back().closes;
}

void JsCondition::join(Joiner joiner, JsCondition right) {
  group_unless(joiner);
  right.group_unless(joiner);
  right.terms_.front().joiner = joiner;
  std::move(right.terms_.begin(), right.terms_.end(), std::back_inserter(terms_));
  outermost_ = joiner;
}

bool JsCondition::is_negative() const {
  const std::size_t negated =
      std::count_if(terms_.begin(), terms_.end(), [](const Term& term) { return term.is_negated; });
  return 2 * negated > terms_.size();
}

std::vector<JsSnippet> JsCondition::spell() const {
  // `!(a && b)` reads better than `!a || !b`.
  const bool negates_whole = size() > 1 && is_negative();
  JsCondition shown = *this;
  if (negates_whole) shown.negate();
  std::vector<JsSnippet> pieces;
  if (negates_whole) pieces.push_back({"!("});
  for (Term& term : shown.terms_) {
    if (term.joiner != Joiner::None) pieces.push_back({term.joiner == Joiner::And ? " && " : " || "});
    const JsExpression value{std::move(term.test.text), term.binding};
    term.test.text = std::string(term.opens, '(');
    term.test.text += term.is_negated ? "!" + value.within(JsBinding::Operand)
                                      : value.within(size() > 1 ? JsBinding::Operation : JsBinding::Loose);
    term.test.text.append(term.closes, ')');
    pieces.push_back(std::move(term.test));
  }
  if (negates_whole) pieces.push_back({")"});
  return pieces;
}

}  // namespace reloop::formats
