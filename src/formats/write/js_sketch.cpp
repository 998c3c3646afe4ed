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

  [[nodiscard]] std::vector<std::string> code(BlockId block) const override {
    std::vector<std::string> lines;
    for (const Json line : lines_of(outline_.blocks[block].code))
      lines.push_back(json_string(line.text()) + ";");
    return lines;
  }

  [[nodiscard]] std::string condition(BlockId block, bool negate) const override {
    return (negate ? "!" : "") + json_string(outline_.blocks[block].operand.text());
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

  [[nodiscard]] std::string result(BlockId block) const override {
    const Json operand = outline_.blocks[block].operand;
    const std::string text = operand.is(JsonKind::Array) ? joined(operand) : std::string(operand.text());
    return text.empty() ? text : json_string(text);
  }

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
