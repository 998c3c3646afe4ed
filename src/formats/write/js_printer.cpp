#include "formats/write/js_printer.h"

#include "formats/json_text.h"
#include "formats/write/structured.h"

namespace reloop::formats {
namespace {

class JsPrinter {
  using Kind = JsStatement::Kind;
  using Form = JsStatement::Form;

 public:
  JsPrinter(const JsPrintOptions& options, JsOutput& output)
      : options_(options), output_(output), text_(output.text) {}

  std::uint32_t print(JsTree& tree) {
    std::uint32_t deepest = 0;
    frames_.push_back({nullptr, &tree.body, tree.body.statements.begin(), 1, 1, 0});
    while (!frames_.empty()) {
      Frame& frame = frames_.back();
      deepest = std::max(deepest, frame.depth);
      if (frame.at != frame.body->statements.end()) {
        start_statement(**frame.at++);
      } else {
        end_body();
      }
    }
    return deepest;
  }

 private:
  // A body that is being written.
  struct Frame {
    JsStatement* owner;
    JsBody* body;
    std::list<JsStatement*>::iterator at;
    std::uint32_t indentation;
    std::uint32_t depth;   // An `else if` adds to this, and not to the indentation.
    std::uint32_t labels;  // of the statements around it
  };

  std::string& start_line(std::uint32_t further = 0) {
    return indented(text_, frames_.back().indentation + further);
  }

  [[nodiscard]] std::string id_of(const JsSnippet& snippet) const {
    if (options_.ids == nullptr || !snippet.starts_block) return {};
    std::string id = json_string(options_.ids->id(snippet.block));
    for (std::size_t at = id.find("*/"); at != std::string::npos; at = id.find("*/", at))
      id.insert(at + 1, "\\");
    return id;
  }

  void append_marked(const JsSnippet& snippet, std::string_view text) {
    if (options_.wants_marks && snippet.block != kNone)
      output_.marks.push_back({text_.size(), text.size(), snippet.block, snippet.at});
    text_ += text;
  }

  void append(const JsSnippet& snippet, std::string_view text) {
    if (const std::string id = id_of(snippet); !id.empty()) text_ += "/* " + id + " */ ";
    append_marked(snippet, text);
  }

  // `head` is the text before its parentheses, where a debugger stops for the first test.
  void append(std::string_view head, const JsCondition& condition, std::string_view tail) {
    const std::vector<JsSnippet> pieces = condition.spell();
    append_marked(pieces[pieces[0].text == "!(" ? 1 : 0], head);
    for (const JsSnippet& piece : pieces) append(piece, piece.text);
    text_ += tail;
  }

  void write_line(const JsSnippet& line) {
    if (const std::string id = id_of(line); !id.empty()) start_line().append("// " + id + "\n");
    start_line();
    append_marked(line, line.text);
    text_ += '\n';
  }

  static JsSnippet exit_of(const JsStatement& statement) {
    if (statement.kind == Kind::Leave)
      return statement.node->kind == JsNode::Kind::Leave ? statement.node->operand : JsSnippet{"return;"};
    const std::string label =
        statement.target == nullptr ? "" : " $L" + std::to_string(statement.target->label);
    return {(statement.form == Form::Break ? "break" : "continue") + label + ";"};
  }

  void open(JsStatement& owner, std::size_t body, std::uint32_t depth) {
    const Frame& outer = frames_.back();
    if (owner.kind == Kind::Switch) {
      for (const std::string& label : owner.cases[body]) start_line(1).append(label + "\n");
    }
    frames_.push_back({&owner, &owner.bodies[body], owner.bodies[body].statements.begin(),
                       outer.indentation + (owner.kind == Kind::Switch ? 2 : 1), depth,
                       outer.labels + (owner.is_labelled ? 1 : 0)});
  }

  void start_statement(JsStatement& statement) {
    if (statement.kind == Kind::Lines) {
      for (const JsSnippet& line : statement.node->lines) write_line(line);
    } else if (statement.kind == Kind::Leave || statement.kind == Kind::Jump) {
      write_line(exit_of(statement));
    } else {
      start_line();
      start_compound(write_label(statement), frames_.back().depth + 1);
    }
  }

  // A block around just a loop or a switch hands its label on to that, which it returns.
  JsStatement& write_label(JsStatement& statement) {
    if (!statement.is_labelled) return statement;
    statement.label = frames_.back().labels;
    text_ += "$L" + std::to_string(statement.label) + ": ";
    const JsBody& body = statement.bodies[0];
    if (statement.kind != Kind::Block || !(is_only(body, Kind::Loop) || is_only(body, Kind::Switch)))
      return statement;
    JsStatement& inner = *only_statement(body);
    inner.is_labelled = true;
    inner.label = statement.label;
    return inner;
  }

  void start_compound(JsStatement& statement, std::uint32_t depth) {
    if (statement.kind == Kind::If) return start_if(statement, depth, false);
    if (statement.kind == Kind::Loop) write_loop_head(statement);
    if (statement.kind == Kind::Try) text_ += "try ";
    if (statement.kind == Kind::Switch)
      append(statement.node->operand, "switch (" + statement.node->operand.text + ") ");
    text_ += statement.bodies.empty() ? "{}\n" : "{\n";
    if (!statement.bodies.empty()) open(statement, 0, depth);
  }

  void write_loop_head(const JsStatement& loop) {
    if (loop.form == Form::DoWhile) {
      text_ += "do ";
    } else if (loop.node == nullptr) {
      if (loop.form == Form::While) return append("while (", loop.condition, ") ");
      text_ += "for (;;) ";
    } else {
      if (loop.form == Form::While) {
        append("for (; ", loop.condition, "; ");
      } else {
        text_ += "for (;; ";
      }
      const JsSnippet& update = loop.node->lines[0];
      append(update, std::string_view(update.text).substr(0, update.text.rfind(';')));
      text_ += ") ";
    }
  }

  void start_if(JsStatement& statement, std::uint32_t depth, bool follows_else) {
    const JsBody& arm = statement.bodies[0];
    // Both ways lead to the same place, but the test may have effects.
    if (arm.statements.empty()) return append("void (", statement.condition, ");\n");
    const bool only_leaves = is_only(arm, Kind::Jump) || is_only(arm, Kind::Leave);
    const bool fits_line = only_leaves && !follows_else && statement.bodies[1].statements.empty();
    append("if (", statement.condition, fits_line ? ") " : ") {\n");
    if (!fits_line) return open(statement, 0, depth);
    const JsSnippet exit = exit_of(*only_statement(arm));
    append(exit, exit.text);
    text_ += '\n';
  }

  void end_body() {
    const Frame ended = frames_.back();
    frames_.pop_back();
    if (ended.owner == nullptr) return;
    JsStatement& owner = *ended.owner;
    const std::size_t next = ended.body - owner.bodies.data() + 1;
    if (next == owner.bodies.size() || (owner.kind == Kind::If && owner.bodies[1].statements.empty())) {
      start_line().append("}");
      if (owner.kind == Kind::Loop && owner.form == Form::DoWhile) append(" while (", owner.condition, ");");
      text_ += '\n';
      return;
    }
    if (owner.kind == Kind::Try) start_line().append("} catch (" + options_.exception + ") {\n");
    if (owner.kind == Kind::If) {
      start_line().append("} else ");
      JsStatement* link = is_only(owner.bodies[1], Kind::If) ? only_statement(owner.bodies[1]) : nullptr;
      if (link != nullptr && !link->bodies[0].statements.empty())
        return start_if(*link, ended.depth + 1, true);
      text_ += "{\n";
    }
    open(owner, next, ended.depth);
  }

  const JsPrintOptions& options_;
  JsOutput& output_;
  std::string& text_;
  std::vector<Frame> frames_;
};

}  // namespace

std::uint32_t print_tree(JsTree& tree, const JsPrintOptions& options, JsOutput& output) {
  return JsPrinter(options, output).print(tree);
}

}  // namespace reloop::formats
