#include "formats/write/js_text.h"

#include <algorithm>
#include <deque>

#include "formats/json_text.h"
#include "formats/literals.h"
#include "formats/read/position.h"
#include "formats/write/js_statements.h"

namespace reloop::formats {
namespace {

// Gives a switch's value of unknown type the form that the cases have: a signed i32, or a signed i64.
constexpr std::string_view kCaseFunction = "$case";
constexpr std::string_view kCaseFunctionText =
    R"((x) => typeof x === "bigint" ? BigInt.asIntN(64, x) : x | 0)";

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

// `name`, or `name: type`, where the type may be one of another language.
struct JsDeclaration {
  explicit JsDeclaration(Json source) {
    const std::string_view text = source.string();
    const std::size_t colon = text.find(':');
    name = trimmed(text.substr(0, colon));
    if (colon != std::string_view::npos) type = ir::find_type(trimmed(text.substr(colon + 1)));
  }

  std::string_view name;
  std::optional<ir::Type> type;
};

// Calls `visit(text, is_argument)` with the block's code, its terminator's operand and its edges' arguments.
template <class Visit>
void for_each_text(const Outline& outline, BlockId block, const Visit& visit) {
  const Outline::Block& own = outline.blocks[block];
  if (own.code) visit(own.code, false);
  if (own.exit != ir::Exit::Goto && own.exit != ir::Exit::Unreachable) visit(own.operand, false);
  for (const Outline::Edge& edge : outline.edges_of(own)) {
    if (const Json args = edge.args()) visit(args, true);
  }
}

// `text` is one value, or a list.
bool has_dollar_sign(Json text) {
  if (!text.is(JsonKind::Array)) return text.text().find('$') != std::string_view::npos;
  for (const Json item : lines_of(text)) {
    if (item.text().find('$') != std::string_view::npos) return true;
  }
  return false;
}

void check_not_taken(Json source, std::string_view name) {
  if (name == kJsLabelVariable || name == kCaseFunction)
    source.fail("the name " + quote(name) + " is taken by the JavaScript around the blocks", name);
}

class JsCode : public JsText {
 public:
  JsCode(const FunctionSource& source, const Outline& outline)
      : outline_(outline), lines_(outline.blocks.size()) {
    declare_parameters(source.params);
    for (const Json local : source.locals.items()) declare(local, JsDeclaration(local));
    for (const Json result : source.results.items()) {
      const JsDeclaration declaration(result);
      result_types_.push_back(declaration.type ? declaration.type : ir::find_type(declaration.name));
    }
    for_each_block([&](BlockId block) { declare_block_parameters(block); });
    for_each_block([&](BlockId block) { read_code(block); });
    for_each_block([&](BlockId block) { check_mentions(block); });
  }

  [[nodiscard]] std::string parameters() const override {
    JsonList list;
    for (const std::string_view name : variables_.names().first(parameter_count_)) list.add(name);
    return list.inside();
  }

  [[nodiscard]] std::vector<std::string> prologue() const override {
    JsonList list;
    for (std::size_t i = parameter_count_; i < types_.size(); ++i)
      list.add(std::string(variables_.names()[i]) + (types_[i] == ir::Type::I64 ? " = 0n" : " = 0"));
    const auto needs_case_function = [&](const Outline::Block& block) {
      return block.exit == ir::Exit::Switch && !selector_type(block);
    };
    if (std::any_of(outline_.blocks.begin(), outline_.blocks.end(), needs_case_function))
      list.add(std::string(kCaseFunction).append(" = ").append(kCaseFunctionText));
    if (list.empty()) return {};
    return {"var " + list.inside() + ";"};
  }

  [[nodiscard]] std::vector<std::string> code(BlockId block) const override { return lines_[block]; }

  [[nodiscard]] std::string condition(BlockId block, bool negate) const override {
    const Json value = outline_.blocks[block].operand;
    return negate ? "!" + operand(block, value) : expression(block, value);
  }

  [[nodiscard]] JsSwitch selection(BlockId block) const override {
    const Outline::Block& own = outline_.blocks[block];
    const std::optional<ir::Type> type = selector_type(own);
    const std::string value = operand(block, own.operand);
    JsSwitch selection{type == ir::Type::I32   ? value + " | 0"
                       : type == ir::Type::I64 ? "BigInt.asIntN(64, BigInt(" + value + "))"
                                               : std::string(kCaseFunction) + "(" + value + ")",
                       std::vector<std::string>(outline_.edges_of(own).size() - 1)};
    in_block(block, [&] {
      if (type != ir::Type::I64) {
        for (const ir::Case& one : outline_.cases(own, 32))
          selection.cases[one.edge] = "case " + std::to_string(static_cast<std::int32_t>(one.value)) + ":";
      }
      if (type == ir::Type::I32) return;
      for (const ir::Case& one : outline_.cases(own, 64)) {
        selection.cases[one.edge] +=
            (type ? "case " : " case ") + std::to_string(static_cast<std::int64_t>(one.value)) + "n:";
      }
    });
    return selection;
  }

  [[nodiscard]] std::string assignment(BlockId from, EdgeId edge) const override {
    JsonList names;
    std::vector<std::optional<ir::Type>> types;
    for (const Json param : outline_.blocks[outline_.edges[edge].to].params.items()) {
      const std::string_view name = JsDeclaration(param).name;
      names.add(name);
      types.push_back(types_[variables_.find(name)]);
    }
    return (types.size() > 1 ? names.array() : names.inside()) + " = " +
           values(from, outline_.edges[edge].args(), types) + ";";
  }

  [[nodiscard]] std::string result(BlockId block) const override {
    const Outline::Block& own = outline_.blocks[block];
    return own.exit == ir::Exit::TailCall ? operand(block, own.operand)
                                          : values(block, own.operand, result_types_);
  }

 private:
  void in_block(BlockId block, Task work) const {
    amend_mistakes(work, [&](Error& mistake) { mistake.block = outline_.id(block); });
  }

  template <class Work>
  void for_each_block(const Work& work) const {
    Mistakes mistakes;
    for (BlockId block = 0; block < outline_.blocks.size(); ++block)
      mistakes.attempt([&] { work(block); }, &outline_.id(block));
    mistakes.finish();
  }

  // False if the variable was declared already.
  bool declare(Json source, const JsDeclaration& declaration) {
    if (!is_js_identifier(declaration.name))
      source.fail(quote(declaration.name) + " cannot name a variable in JavaScript", declaration.name);
    check_not_taken(source, declaration.name);
    const bool is_new = variables_.add(declaration.name);
    if (is_new) types_.emplace_back();
    std::optional<ir::Type>& type = types_[variables_.find(declaration.name)];
    if (!type) type = declaration.type;
    return is_new;
  }

  void declare_parameters(Json params) {
    for (const Json param : params.items()) {
      JsDeclaration declaration(param);
      if (const std::optional<ir::Type> bare_type = ir::find_type(trimmed(param.text()))) {
        declaration.name = made_names_.emplace_back("$" + std::to_string(parameter_count_));
        declaration.type = bare_type;
      }
      if (!declare(param, declaration))
        param.fail(quote(declaration.name) + " is declared twice", declaration.name);
      ++parameter_count_;
    }
  }

  void declare_block_parameters(BlockId block) {
    NameIndex listed;
    for (const Json param : outline_.blocks[block].params.items()) {
      const JsDeclaration declaration(param);
      declare(param, declaration);
      if (!listed.add(declaration.name))
        param.fail("the block lists the parameter " + quote(declaration.name) + " twice", declaration.name);
    }
  }

  void read_code(BlockId block) {
    JsStatements statements = read_js_statements(outline_.blocks[block].code);
    lines_[block] = std::move(statements.lines);
    for (const JsToken& name : statements.scoped_names) {
      if (variables_.find(name.text) != kNone) name.fail(quote(name.text) + " is declared twice");
      if (scoped_names_.add(name.text)) scoped_in_.push_back(block);
    }
  }

  // Which blocks share a scope depends on the plan. Only a block's own code and value are sure to be in its
  // scope.
  void check_mentions(BlockId block) const {
    for_each_text(outline_, block, [&](Json text, bool is_argument) {
      // Most code has no name to look for, and need not be split into tokens once more.
      if (scoped_in_.empty() && !has_dollar_sign(text)) return;
      for (const JsToken& token : js_tokens_of(text)) {
        if (token.kind != JsToken::Kind::Name) continue;
        check_not_taken(token.source, token.text);
        const std::uint32_t scoped = scoped_names_.find(token.text);
        if (scoped == kNone || (scoped_in_[scoped] == block && !is_argument)) continue;
        token.fail(quote(token.text) + " is declared in block " + quote(outline_.id(scoped_in_[scoped])) +
                   " for that block's code alone; declare it with 'var', or in 'locals'");
      }
    });
  }

  // The type that `compile` would find for a switch's value, if a declaration or the cases tell it.
  [[nodiscard]] std::optional<ir::Type> selector_type(const Outline::Block& block) const {
    const std::uint32_t variable = variables_.find(trimmed(block.operand.text()));
    if (variable != kNone && (types_[variable] == ir::Type::I32 || types_[variable] == ir::Type::I64))
      return types_[variable];
    const bool suits_i32 = mistakes_of([&] { static_cast<void>(outline_.cases(block, 32)); }).empty();
    return suits_i32 ? std::nullopt : std::optional(ir::Type::I64);
  }

  [[nodiscard]] std::string expression(BlockId block, Json value) const {
    std::string text;
    in_block(block, [&] { text = read_js_expression(value); });
    return text;
  }

  // An expression that can stand beside any operator.
  [[nodiscard]] std::string operand(BlockId block, Json value) const {
    const std::string text = expression(block, value);
    return is_js_identifier(text) || is_digits(text) ? text : "(" + text + ")";
  }

  // One value as it is, and several as an array. An integer that is meant as an i64 becomes a BigInt.
  [[nodiscard]] std::string values(BlockId block, Json list,
                                   std::span<const std::optional<ir::Type>> types) const {
    JsonList texts;
    std::size_t count = 0;
    for (const Json value : list.items()) {
      const bool is_i64 = count < types.size() && types[count] == ir::Type::I64;
      const std::optional<std::uint64_t> bits =
          is_i64 ? parse_number(value.text(), ir::Type::I64) : std::nullopt;
      texts.add(bits ? std::to_string(static_cast<std::int64_t>(*bits)) + "n" : operand(block, value));
      ++count;
    }
    return count > 1 ? texts.array() : texts.inside();
  }

  const Outline& outline_;
  NameIndex variables_;                         // the function's parameters first
  std::vector<std::optional<ir::Type>> types_;  // by variable
  std::size_t parameter_count_ = 0;
  std::deque<std::string> made_names_;  // of parameters that have only a type
  std::vector<std::optional<ir::Type>> result_types_;
  std::vector<std::vector<std::string>> lines_;  // by block
  NameIndex scoped_names_;
  std::vector<BlockId> scoped_in_;  // by scoped name
};

}  // namespace

std::optional<Error> find_foreign_text(const Outline& outline) {
  for (BlockId block = 0; block < outline.blocks.size(); ++block) {
    std::optional<JsToken> found;
    for_each_text(outline, block, [&](Json text, bool /*is_argument*/) {
      if (!found) found = find_foreign_token(js_tokens_of(text));
    });
    if (!found) continue;
    return Error{.cause = quote(found->source.text()) +
                          " is not JavaScript, so the function is written as a sketch that cannot run",
                 .block = std::string(outline.id(block)),
                 .offset = found->source.offset()};
  }
  return std::nullopt;
}

std::unique_ptr<JsText> js_code(const FunctionSource& source, const Outline& outline) {
  return std::make_unique<JsCode>(source, outline);
}

std::string js_function_name(const std::string& name, std::uint32_t position) {
  if (is_js_identifier(name)) return name;
  std::string made = "$" + std::to_string(position) + "_";
  for (const char c : name) made += is_js_identifier(std::string{'_', c}) ? c : '_';
  return made;
}

}  // namespace reloop::formats
