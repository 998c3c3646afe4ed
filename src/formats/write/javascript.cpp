// A plan as JavaScript: labelled blocks and loops around the user's own text.
#include <algorithm>

#include "formats/json_text.h"
#include "formats/write/structured.h"

namespace reloop::formats {
namespace {

bool opens_scope(StepKind kind) {
  return kind == StepKind::Block || kind == StepKind::Loop || kind == StepKind::If ||
         kind == StepKind::IfLabel;
}

class JsWriter {
 public:
  JsWriter(const JsText& own, const Outline& outline, const Graph& graph, const Plan& plan)
      : own_(own), outline_(outline), graph_(graph), plan_(plan) {}

  std::string write(const std::string& label, std::uint32_t position) {
    find_targets();
    start(label, position);
    for (at_ = 0; at_ < plan_.steps.size(); ++at_) write_step(plan_.steps[at_]);
    text_ += "}\n";
    return std::move(text_);
  }

 private:
  [[nodiscard]] std::uint32_t scope(std::uint32_t depth) const { return scopes_[scopes_.size() - 1 - depth]; }

  // Only a scope that something branches to gets a label.
  void find_targets() {
    is_target_.assign(plan_.steps.size(), false);
    for (at_ = 0; at_ < plan_.steps.size(); ++at_) {
      const Step& step = plan_.steps[at_];
      if (opens_scope(step.kind)) scopes_.push_back(at_);
      if (step.kind == StepKind::End) scopes_.pop_back();
      if (step.kind == StepKind::Br || step.kind == StepKind::BrIf || step.kind == StepKind::BrIfLabel) {
        is_target_[scope(step.depth)] = true;
      } else if (step.kind == StepKind::BrTable || step.kind == StepKind::BrTableLabel) {
        for (const std::uint32_t depth : plan_.depths(step)) is_target_[scope(depth)] = true;
      }
    }
  }

  void start(const std::string& label, std::uint32_t position) {
    const std::string name = js_function_name(label, position);
    if (name != label) text_ += "// " + json_string(label) + "\n";
    text_ += "function " + name + "(" + own_.parameters() + ") {\n";
    for (const std::string& statement : own_.prologue()) line(statement);
    if (plan_.dispatchers != 0) line("var " + label_ + " = 0;");
  }

  void line(const std::string& text) { indented(text_, scopes_.size() + 1).append(text).append("\n"); }

  void open(const std::string& head) {
    line((is_target_[at_] ? "$L" + std::to_string(scopes_.size()) + ": " : "") + head + "{");
    scopes_.push_back(at_);
  }

  void close() {
    // Running off the end of a loop leaves it.
    const StepKind last = plan_.steps[at_ - 1].kind;
    if (plan_.steps[scope(0)].kind == StepKind::Loop && last != StepKind::Br) line("break;");
    scopes_.pop_back();
    line("}");
  }

  [[nodiscard]] std::string jump(std::uint32_t depth) const {
    return (plan_.steps[scope(depth)].kind == StepKind::Loop ? "continue $L" : "break $L") +
           std::to_string(scopes_.size() - 1 - depth) + ";";
  }

  [[nodiscard]] std::string test(const Step& step) const {
    if (step.kind == StepKind::IfLabel || step.kind == StepKind::BrIfLabel) {
      return "if (" + label_ + (step.negate ? " < " : " >= ") + std::to_string(step.id) + ") ";
    }
    return "if (" + own_.condition(step.id, step.negate) + ") ";
  }

  [[nodiscard]] JsSwitch label_selection(const Step& step) const {
    JsSwitch selection{label_};
    for (std::uint32_t i = 0; i + 1 < plan_.depths(step).size(); ++i)
      selection.cases.push_back("case " + std::to_string(step.id + i) + ":");
    return selection;
  }

  void write_switch(const JsSwitch& selection, std::span<const std::uint32_t> depths) {
    line("switch (" + selection.selector + ") {");
    for (std::size_t i = 0; i < selection.cases.size(); ++i)
      line("  " + selection.cases[i] + " " + jump(depths[i]));
    line("  default: " + jump(depths.back()));
    line("}");
  }

  void write_code(BlockId block) {
    line("// " + json_string(outline_.id(block)));
    for (const std::string& text : own_.code(block)) line(text);
  }

  void write_exit(const Step& step) {
    if (step.id == kNone) return;
    if (outline_.blocks[step.id].exit == ir::Exit::Unreachable)
      return line("throw new Error(\"unreachable\");");
    const std::string values = own_.result(step.id);
    if (!values.empty() || !step.implicit) line(values.empty() ? "return;" : "return " + values + ";");
  }

  void write_step(const Step& step) {
    switch (step.kind) {
      case StepKind::Block: return open("");
      case StepKind::Loop: return open("for (;;) ");
      case StepKind::If:
      case StepKind::IfLabel: return open(test(step));
      case StepKind::Else: indented(text_, scopes_.size()).append("} else {\n"); return;
      case StepKind::End: return close();
      case StepKind::Br: return line(jump(step.depth));
      case StepKind::BrIf:
      case StepKind::BrIfLabel: return line(test(step) + jump(step.depth));
      case StepKind::BrTable: return write_switch(own_.selection(step.id), plan_.depths(step));
      case StepKind::BrTableLabel: return write_switch(label_selection(step), plan_.depths(step));
      case StepKind::Code: return write_code(step.id);
      case StepKind::EdgeCode: return line(own_.assignment(graph_.edges()[step.id].from, step.id));
      case StepKind::Return:
      case StepKind::Unreachable: return write_exit(step);
      case StepKind::SetLabelToValue:
      case StepKind::Try:
      case StepKind::Landing:
      case StepKind::HandlerCode: return;  // only for a graph with tables or handlers
      case StepKind::SetLabel: return line(label_ + " = " + std::to_string(step.id) + ";");
    }
  }

  const JsText& own_;
  const Outline& outline_;
  const Graph& graph_;
  const Plan& plan_;
  const std::string label_{kJsLabelVariable};
  std::string text_;
  std::uint32_t at_ = 0;
  std::vector<std::uint32_t> scopes_;  // the steps that opened them
  std::vector<bool> is_target_;        // by step
};

}  // namespace

std::optional<Error> find_excess_js_nesting(const Plan& plan) {
  // On its default stack, Node 20 parses 2,000 labelled blocks inside each other, but not 4,000.
  constexpr std::uint32_t kSafeDepth = 1'000;
  std::uint32_t depth = 0;
  std::uint32_t deepest = 0;
  for (const Step& step : plan.steps) {
    if (opens_scope(step.kind)) deepest = std::max(deepest, ++depth);
    if (step.kind == StepKind::End) --depth;
  }
  if (deepest <= kSafeDepth) return std::nullopt;
  return Error{.cause = "its JavaScript nests " + std::to_string(deepest) + " levels deep, and past " +
                        std::to_string(kSafeDepth) + " an engine may run out of stack while it parses"};
}

std::string write_js(const FunctionSource& source, std::uint32_t position, const JsText& text,
                     const Outline& outline, const Graph& graph, const Plan& plan) {
  return JsWriter(text, outline, graph, plan).write(source.label, position);
}

}  // namespace reloop::formats
