#include "formats/write/js_statements.h"

#include <algorithm>
#include <array>

#include "formats/read/position.h"

namespace reloop::formats {
namespace {

// The tokens that only go on with what stands before them.
constexpr std::string_view kJsContinuations =
    ". ? : , ) ] * / % & | ^ < > = == === != !== <= >= << >> >>> && || => in instanceof";

// Follows the brackets through a list of tokens.
class JsNesting {
 public:
  explicit JsNesting(const std::vector<JsToken>& tokens) : tokens_(tokens) {}

  // Moves past the token at `index`. `starts_statement` says whether it is known to start one.
  void pass(std::size_t index, bool starts_statement) {
    const JsToken& token = tokens_[index];
    closed_head_ = nullptr;
    if (token.is("( [ {")) {
      const bool is_head = !starts_statement && token.is("(") &&
                           (tokens_[index - 1].is("if for while with") ||
                            (index > 1 && tokens_[index - 1].is("await") && tokens_[index - 2].is("for")));
      const bool is_block = token.is("{") && (starts_statement || precedes_block(tokens_[index - 1]));
      open_.push_back({&token, is_head ? &tokens_[index - 1] : nullptr, is_block});
    } else if (token.is(") ] }")) {
      const std::string_view opener = token.is(")") ? "(" : token.is("]") ? "[" : "{";
      if (open_.empty() || !open_.back().token->is(opener))
        token.fail("this " + quote(token.text) + " closes no " + quote(opener) +
                   " of the same block or value");
      closed_head_ = open_.back().head;
      open_.pop_back();
    }
  }

  void finish() const {
    if (open_.empty()) return;
    const JsToken& token = *open_.back().token;
    token.fail("this " + quote(token.text) + " is not closed in the same block or value");
  }

  [[nodiscard]] bool is_outermost() const { return open_.empty(); }
  [[nodiscard]] bool holds_statements() const { return open_.empty() || open_.back().is_block; }
  // If the last token closed the head of a statement, as in `if (x)`, that statement's keyword.
  [[nodiscard]] const JsToken* closed_head() const { return closed_head_; }

 private:
  struct Bracket {
    const JsToken* token;
    const JsToken* head;
    bool is_block;
  };

  // After any other token, a brace starts an object.
  [[nodiscard]] bool precedes_block(const JsToken& token) const {
    return token.is_operand() || token.is(") ; { } => else do try catch finally") ||
           (token.is(":") && holds_statements());
  }

  const std::vector<JsToken>& tokens_;
  std::vector<Bracket> open_;
  const JsToken* closed_head_ = nullptr;
};

bool can_end_expression(const JsToken& token) { return token.is_operand() || token.is(") ] } ++ -- yield"); }

// Whether a semicolon between the two lines would cut a statement short. Where these tokens do start a new
// one, JavaScript supplies the semicolon itself; and a sign that starts a statement would do nothing.
bool continues_statement(const JsToken& last, const JsToken& next) {
  return next.is(kJsContinuations) || next.is("+ - { else catch finally") ||
         (last.is("}") && next.is("while"));
}

class JsStatementReader {
 public:
  explicit JsStatementReader(const std::vector<JsToken>& tokens) : tokens_(tokens), nesting_(tokens) {}

  // Returns the tokens that need a semicolon after them.
  std::vector<const JsToken*> read(std::vector<JsToken>& scoped_names) {
    std::vector<const JsToken*> ends;
    if (tokens_.empty()) return ends;
    if (tokens_[0].is(kJsContinuations) || tokens_[0].is("else catch finally"))
      tokens_[0].fail("a block's code cannot start with " + quote(tokens_[0].text));
    bool starts_statement = true;
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      check_jump(i);
      nesting_.pass(i, starts_statement);
      if (declares(tokens_[i], starts_statement)) scoped_names.push_back(tokens_[i]);
      const bool needs_semicolon = i + 1 == tokens_.size() ? ends_code() : ends_line_and_statement(i);
      if (needs_semicolon) ends.push_back(&tokens_[i]);
      starts_statement = needs_semicolon || (tokens_[i].is(";") && nesting_.holds_statements());
    }
    return ends;
  }

 private:
  enum class Declaring : std::uint8_t { Nothing, Class, Names, Value };

  static bool can_end_statement(const JsToken& token) {
    return can_end_expression(token) || token.is("return break continue debugger");
  }

  [[nodiscard]] bool ends_line_and_statement(std::size_t index) const {
    const JsToken& next = tokens_[index + 1];
    const bool ends_line = next.source.offset() != tokens_[index].source.offset();
    return ends_line && nesting_.holds_statements() && nesting_.closed_head() == nullptr &&
           can_end_statement(tokens_[index]) && !continues_statement(tokens_[index], next);
  }

  [[nodiscard]] bool ends_code() const {
    nesting_.finish();
    const JsToken& last = tokens_.back();
    if (last.is(";")) return false;
    if (!can_end_statement(last) ||
        (nesting_.closed_head() != nullptr && nesting_.closed_head()->is("if with")))
      last.fail("the block's code ends in the middle of a statement");
    return true;
  }

  // Without a loop of its own, a `break` would leave one of those that are written around the block.
  void check_jump(std::size_t index) {
    const JsToken& token = tokens_[index];
    if (token.is("for while do switch")) has_loop_ = true;
    if (has_loop_ || !token.is("break continue") || !nesting_.holds_statements()) return;
    const bool has_label =
        index + 1 < tokens_.size() && tokens_[index + 1].is_operand() && !tokens_[index + 1].starts_line;
    if (!has_label)
      token.fail("this " + quote(token.text) + " has no loop in its block; leave a block by an edge");
  }

  bool declares(const JsToken& token, bool starts_statement) {
    if (starts_statement && nesting_.is_outermost()) declaring_ = Declaring::Nothing;
    if (nesting_.is_outermost()) {
      if (token.is("let const") || (token.is(",") && declaring_ == Declaring::Value))
        declaring_ = Declaring::Names;
      if (token.is("=") && declaring_ == Declaring::Names) declaring_ = Declaring::Value;
      if (token.is("class") && starts_statement) declaring_ = Declaring::Class;
    }
    if (token.kind != JsToken::Kind::Name) return false;
    if (declaring_ != Declaring::Class) return declaring_ == Declaring::Names;
    declaring_ = Declaring::Nothing;
    return true;
  }

  const std::vector<JsToken>& tokens_;
  JsNesting nesting_;
  Declaring declaring_ = Declaring::Nothing;
  bool has_loop_ = false;
};

bool has_comment_or_line_break(std::string_view text) {
  // U+2028 and U+2029 are line breaks too, and start with these two bytes.
  const std::array<std::string_view, 5> marks = {"//", "/*", "\n", "\r", "\xe2\x80"};
  return std::any_of(marks.begin(), marks.end(),
                     [&](std::string_view mark) { return text.find(mark) != std::string_view::npos; });
}

// What one token outside all brackets says of its expression.
JsBinding binding_of(const JsToken& token) {
  if (token.is_operand() || token.is(". ( [ { ) ] }")) return JsBinding::Operand;
  if (token.is(",")) return JsBinding::Loose;
  return token.is("= ? => && || yield") ? JsBinding::Assignment : JsBinding::Operation;
}

// Whether the line's statement is surely an expression, which could as well stand in the head of a `for`.
bool is_expression_statement(const std::vector<JsToken>& tokens, std::string_view line) {
  if (tokens.size() < 2 || !line.ends_with(';') || line.find(';') + 1 != line.size() ||
      has_comment_or_line_break(line))
    return false;
  const bool starts_well = tokens[0].kind == JsToken::Kind::Name || tokens[0].is("( [ ++ -- await yield");
  return starts_well && tokens[0].text != "async" && tokens[0].text != "using" && tokens[1].text != "using" &&
         !tokens[1].is(":");
}

}  // namespace

JsStatements read_js_statements(Json code) {
  JsLexer lexer;
  for (const Json line : lines_of(code)) lexer.read(line);
  lexer.finish();
  JsStatements statements;
  const std::vector<const JsToken*> ends = JsStatementReader(lexer.tokens).read(statements.scoped_names);
  auto end = ends.begin();
  for (const Json line : lines_of(code)) {
    std::string& text = statements.lines.emplace_back().text;
    text = line.text();
    if (end == ends.end() || (*end)->source.offset() != line.offset()) continue;
    const std::string_view last = (*end++)->spelling;
    text.insert(last.data() + last.size() - line.text().data(), ";");
  }
  if (statements.lines.size() == 1)
    statements.lines[0].is_expression = is_expression_statement(lexer.tokens, statements.lines[0].text);
  return statements;
}

JsExpression read_js_expression(Json value, std::string_view part) {
  JsLexer lexer;
  lexer.read(value, part);
  lexer.finish();
  const std::vector<JsToken>& tokens = lexer.tokens;
  if (tokens.empty()) value.fail("the value is empty");
  if (tokens[0].is(kJsContinuations) || tokens[0].is("var let const if for while do return throw switch try"))
    tokens[0].fail("a value cannot start with " + quote(tokens[0].text));
  JsNesting nesting(tokens);
  JsBinding binding = has_comment_or_line_break(part) ? JsBinding::Loose : JsBinding::Operand;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    nesting.pass(i, i == 0);
    if (nesting.is_outermost()) binding = std::max(binding, binding_of(tokens[i]));
    if (tokens[i].is(";") && nesting.is_outermost())
      tokens[i].fail("a value is one expression, without a ';'");
  }
  nesting.finish();
  if (!can_end_expression(tokens.back())) tokens.back().fail("the value ends in the middle of an expression");
  return {std::string(part) + (lexer.ends_in_line_comment ? "\n" : ""), binding};
}

std::vector<JsToken> js_tokens_of(Json text) {
  JsLexer lexer;
  mistakes_of([&] {
    if (!text.is(JsonKind::Array)) return lexer.read(text);
    for (const Json line : lines_of(text)) lexer.read(line);
  });
  return std::move(lexer.tokens);
}

std::vector<JsToken> js_tokens_of(Json value, std::string_view part) {
  JsLexer lexer;
  mistakes_of([&] { lexer.read(value, part); });
  return std::move(lexer.tokens);
}

std::optional<JsToken> find_foreign_token(const std::vector<JsToken>& tokens) {
  // These words are keywords in some places only, as `of` is in `for (x of list)`.
  const auto is_surely_operand = [](const JsToken& token) {
    const std::string_view text = token.text;
    const bool may_be_keyword =
        text == "of" || text == "async" || text == "get" || text == "set" || text == "using";
    return token.is_operand() && (token.kind != JsToken::Kind::Name || !may_be_keyword);
  };
  for (std::size_t i = 1; i < tokens.size(); ++i) {
    if (!tokens[i].starts_line && is_surely_operand(tokens[i - 1]) && is_surely_operand(tokens[i]))
      return tokens[i];
  }
  return std::nullopt;
}

}  // namespace reloop::formats
