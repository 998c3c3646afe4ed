// A plan as JavaScript: labelled blocks and loops around the user's own text.
#include <algorithm>

#include "formats/json_text.h"
#include "formats/write/structured.h"

namespace reloop::formats {
namespace {

bool is_identifier_byte(char c) {
  return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c >= '0' && c <= '9') || c == '_' || c == '$';
}

bool is_plain_word(std::string_view text) {
  return std::all_of(text.begin(), text.end(), is_identifier_byte);
}

bool is_identifier(std::string_view name) {
  constexpr std::string_view kReserved =
      " arguments await break case catch class const continue debugger default delete do else enum eval "
      "export "
      "extends false finally for function if implements import in instanceof interface let new null package "
      "private protected public return static super switch this throw true try typeof var void while with "
      "yield ";
  return !name.empty() && is_plain_word(name) && (name[0] < '0' || name[0] > '9') &&
         kReserved.find(" " + std::string(name) + " ") == std::string_view::npos;
}

std::string function_identifier(std::string name, std::uint32_t position) {
  if (is_identifier(name)) return name;
  std::replace_if(name.begin(), name.end(), [](char c) { return !is_identifier_byte(c); }, '_');
  return "$" + std::to_string(position) + "_" + name;
}

// `name` in `name: type`.
std::string_view declared_name(Json declaration) {
  const std::string_view text = declaration.string();
  const std::string_view name = text.substr(0, text.find(':'));
  return name.substr(0, name.find_last_not_of(' ') + 1);
}

// The user's text, such that a comment at its end hides nothing that follows.
std::string ended(std::string_view text) {
  return std::string(text) + (text.find("//") == std::string_view::npos ? "" : "\n");
}

std::string js_operand(Json value) {
  return is_plain_word(value.text()) ? std::string(value.text()) : "(" + ended(value.text()) + ")";
}

// One value as it is, and several as an array.
std::string js_values(Json values) {
  JsonList list;
  for (const Json value : values.items()) list.add(js_operand(value));
  return values.items().count() > 1 ? list.array() : list.inside();
}

class JsWriter {
 public:
  JsWriter(const Outline& outline, const Graph& graph, const Plan& plan)
      : outline_(outline), graph_(graph), plan_(plan) {}

  std::string write(const FunctionSource& source, std::uint32_t position) {
    find_targets();
    start(source, position);
    for (at_ = 0; at_ < plan_.steps.size(); ++at_) write_step(plan_.steps[at_]);
    text_ += "}\n";
    return std::move(text_);
  }

 private:
  static bool opens(StepKind kind) {
    return kind == StepKind::Block || kind == StepKind::Loop || kind == StepKind::If ||
           kind == StepKind::IfLabel;
  }

  [[nodiscard]] std::uint32_t scope(std::uint32_t depth) const { return scopes_[scopes_.size() - 1 - depth]; }

  // Only a scope that something branches to gets a label.
  void find_targets() {
    is_target_.assign(plan_.steps.size(), false);
    for (at_ = 0; at_ < plan_.steps.size(); ++at_) {
      const Step& step = plan_.steps[at_];
      if (opens(step.kind)) scopes_.push_back(at_);
      if (step.kind == StepKind::End) scopes_.pop_back();
      if (step.kind == StepKind::Br || step.kind == StepKind::BrIf || step.kind == StepKind::BrIfLabel) {
        is_target_[scope(step.depth)] = true;
      } else if (step.kind == StepKind::BrTable || step.kind == StepKind::BrTableLabel) {
        for (const std::uint32_t depth : plan_.depths(step)) is_target_[scope(depth)] = true;
      }
    }
  }

  void start(const FunctionSource& source, std::uint32_t position) {
    NameIndex declared;
    JsonList params;
    std::uint32_t count = 0;
    for (const Json param : source.params.items()) {
      const bool is_bare_type = ir::find_type(param.string()).has_value();
      params.add(is_bare_type ? "$" + std::to_string(count) : std::string(declared_name(param)));
      declared.add(declared_name(param));
      ++count;
    }
    const std::string name = function_identifier(source.label, position);
    if (name != source.label) text_ += "// " + json_string(source.label) + "\n";
    text_ += "function " + name + "(" + params.inside() + ") {\n";

    JsonList variables;
    const auto declare = [&](Json list) {
      for (const Json item : list.items()) {
        const std::string_view variable = declared_name(item);
        if (is_identifier(variable) && declared.add(variable)) variables.add(std::string(variable) + " = 0");
      }
    };
    declare(source.locals);
    for (const Outline::Block& block : outline_.blocks) declare(block.params);
    if (plan_.dispatchers != 0) variables.add("$label = 0");
    if (!variables.empty()) line("var " + variables.inside() + ";");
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
      return (step.negate ? "if ($label < " : "if ($label >= ") + std::to_string(step.id) + ") ";
    }
    const Json condition = outline_.blocks[step.id].operand;
    return "if (" + (step.negate ? "!" + js_operand(condition) : ended(condition.text())) + ") ";
  }

  void write_switch(const Step& step) {
    const bool on_label = step.kind == StepKind::BrTableLabel;
    line("switch (" + (on_label ? "$label" : ended(outline_.blocks[step.id].operand.text())) + ") {");
    const std::span<const std::uint32_t> depths = plan_.depths(step);
    for (std::uint32_t i = 0; i + 1 < depths.size(); ++i) {
      line("  case " +
           (on_label ? std::to_string(step.id + i) : outline_.case_text(outline_.blocks[step.id], i)) + ": " +
           jump(depths[i]));
    }
    line("  default: " + jump(depths.back()));
    line("}");
  }

  void write_code(BlockId block) {
    line("// " + json_string(outline_.id(block)));
    for (const Json code : outline_.blocks[block].code.items()) {
      const std::string_view text = code.text();
      line(ended(text) + (text.ends_with(';') || text.ends_with('{') ? "" : ";"));
    }
  }

  void write_assignment(EdgeId edge) {
    const Outline::Block& target = outline_.blocks[graph_.edges()[edge].to];
    JsonList names;
    for (const Json param : target.params.items()) names.add(declared_name(param));
    line((target.param_count > 1 ? names.array() : names.inside()) + " = " +
         js_values(outline_.edges[edge].args()) + ";");
  }

  void write_exit(const Step& step) {
    const Outline::Block* block = step.id == kNone ? nullptr : &outline_.blocks[step.id];
    if (block == nullptr) return;
    if (block->exit == ir::Exit::Unreachable) return line("throw new Error(\"unreachable\");");
    const std::string values =
        block->exit == ir::Exit::TailCall ? js_operand(block->operand) : js_values(block->operand);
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
      case StepKind::BrTable:
      case StepKind::BrTableLabel: return write_switch(step);
      case StepKind::Code: return write_code(step.id);
      case StepKind::EdgeCode: return write_assignment(step.id);
      case StepKind::Return:
      case StepKind::Unreachable: return write_exit(step);
      case StepKind::SetLabelToValue:
      case StepKind::Try:
      case StepKind::Landing:
      case StepKind::HandlerCode: return;  // only for a graph with tables or handlers
      case StepKind::SetLabel: return line("$label = " + std::to_string(step.id) + ";");
    }
  }

  const Outline& outline_;
  const Graph& graph_;
  const Plan& plan_;
  std::string text_;
  std::uint32_t at_ = 0;
  std::vector<std::uint32_t> scopes_;  // the steps that opened them
  std::vector<bool> is_target_;        // by step
};

}  // namespace

std::string write_js(const FunctionSource& source, std::uint32_t position, const Outline& outline,
                     const Graph& graph, const Plan& plan) {
  return JsWriter(outline, graph, plan).write(source, position);
}

}  // namespace reloop::formats
