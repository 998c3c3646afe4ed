// A function whose text is not JavaScript, as JavaScript that parses and shows its structure.
#include "formats/json_text.h"
#include "formats/read/position.h"
#include "formats/write/js_text.h"

namespace reloop::formats {
namespace {

class JsSketch : public JsText {
 public:
  explicit JsSketch(const Outline& outline) : outline_(outline) {}

  [[nodiscard]] std::string parameters() const override { return {}; }

  [[nodiscard]] std::vector<std::string> prologue() const override {
    return {R"(throw new Error("this is a sketch of code that is not JavaScript");)"};
  }

  [[nodiscard]] std::vector<JsSnippet> code(BlockId block) const override {
    std::vector<JsSnippet> lines;
    for (const Json line : lines_of(outline_.blocks[block].code))
      lines.push_back({.text = json_string(line.text()) + ";", .is_expression = true});
    return lines;
  }

  [[nodiscard]] bool declares_names(BlockId /*block*/) const override { return false; }

  [[nodiscard]] JsExpression condition(BlockId block) const override {
    return {json_string(outline_.blocks[block].operand.text()), JsBinding::Operand};
  }

  [[nodiscard]] JsSwitch selection(BlockId block) const override {
    const Outline::Block& own = outline_.blocks[block];
    JsSwitch selection{json_string(own.operand.text())};
    for (std::uint32_t i = 0; i + 1 < outline_.edges_of(own).size(); ++i)
      selection.cases.push_back("case " + outline_.case_text(own, i) + ":");
    return selection;
  }

  [[nodiscard]] std::string assignment(BlockId /*from*/, EdgeId edge) const override {
    const Outline::Edge& own = outline_.edges[edge];
    return json_string(joined(outline_.blocks[own.to].params) + " = " + joined(own.args())) + ";";
  }

  [[nodiscard]] JsClause clause(BlockId /*from*/, HandlerId handler) const override {
    const Outline::Handler& own = outline_.handlers[handler];
    const std::string params = joined(outline_.blocks[own.to].params);
    const std::string args = joined(own.args());
    return {own.tag ? json_string("is " + std::string(own.tag.text())) : "",
            params.empty()
                ? ""
                : json_string(params + " = " + args + (args.empty() ? "" : ", ") + "what is caught") + ";"};
  }

  [[nodiscard]] std::string exit(BlockId block) const override {
    const Outline::Block& own = outline_.blocks[block];
    if (own.exit == ir::Exit::Unreachable) return R"(throw "unreachable";)";
    const std::string text =
        own.operand.is(JsonKind::Array) ? joined(own.operand) : std::string(own.operand.text());
    if (own.exit == ir::Exit::Throw) return "throw " + json_string(text) + ";";
    return text.empty() ? text : "return " + json_string(text) + ";";
  }

  [[nodiscard]] std::string spare_name(std::string wanted) const override { return wanted; }

 private:
  static std::string joined(Json list) {
    JsonList words;
    for (const Json item : list.items()) words.add(item.text());
    return words.inside();
  }

  const Outline& outline_;
};

}  // namespace

std::unique_ptr<JsText> js_sketch(const Outline& outline) { return std::make_unique<JsSketch>(outline); }

}  // namespace reloop::formats
