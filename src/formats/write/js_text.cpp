#include "formats/write/js_text.h"

#include <algorithm>
#include <deque>
#include <set>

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

// Calls `visit(text, is_apart)` with the block's code, its terminator's operand and the arguments of its
// edges and handlers. What is apart may be written outside the scope of the code.
template <class Visit>
void for_each_text(const Outline& outline, BlockId block, const Visit& visit) {
  const Outline::Block& own = outline.blocks[block];
  if (own.code) visit(own.code, false);
  if (own.exit != ir::Exit::Goto && own.exit != ir::Exit::Unreachable)
    visit(own.operand, own.exit == ir::Exit::TailCall && !outline.handlers_of(own).empty());
  for (const Outline::Edge& edge : outline.edges_of(own)) {
    if (const Json args = edge.args()) visit(args, true);
  }
  for (const Outline::Handler& handler : outline.handlers_of(own)) {
    if (const Json args = handler.args()) visit(args, true);
  }
}

// Whether one of the block's texts is a `throw`, which starts with a tag.
bool is_tagged(const Outline::Block& block, Json text) {
  return block.exit == ir::Exit::Throw && !block.rethrows && text.offset() == block.operand.offset();
}

std::vector<JsToken> tokens_of(const Outline::Block& block, Json text) {
  return is_tagged(block, text) ? js_tokens_of(text, JsThrow(text).rest) : js_tokens_of(text);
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
  JsCode(const FunctionSource& source, const Outline& outline, const JsTags& tags)
      : outline_(outline), tags_(tags), lines_(outline.blocks.size()) {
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

  [[nodiscard]] std::vector<JsSnippet> code(BlockId block) const override { return lines_[block]; }

  [[nodiscard]] bool declares_names(BlockId block) const override {
    return std::binary_search(scoped_in_.begin(), scoped_in_.end(), block);
  }

  [[nodiscard]] JsExpression condition(BlockId block) const override {
    return expression(block, outline_.blocks[block].operand);
  }

  [[nodiscard]] JsSwitch selection(BlockId block) const override {
    const Outline::Block& own = outline_.blocks[block];
    const std::optional<ir::Type> type = selector_type(own);
    const std::string value = expression(block, own.operand)
                                  .within(type == ir::Type::I32 ? JsBinding::Operand : JsBinding::Assignment);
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
    return assign(from, outline_.edges[edge], {});
  }

  [[nodiscard]] JsClause clause(BlockId from, HandlerId handler) const override {
    const Outline::Handler& own = outline_.handlers[handler];
    const std::string exception = exception_variable();
    JsClause clause{.matches_traps = true};
    std::vector<std::string> caught;
    if (own.tag) {
      const JsTag& tag = find_tag(from, own.tag, own.tag.text());
      clause = {.test = exception + " instanceof " + tag.class_name, .matches_traps = tag.is_imported};
      for (std::size_t i = 0; i < tag.types.size(); ++i)
        caught.push_back(exception + ".values[" + std::to_string(i) + "]");
    }
    if (own.has_ref) caught.push_back(exception);
    const std::size_t given = own.args().items().count() + caught.size();
    if (const std::uint32_t needed = outline_.blocks[own.to].param_count; given != needed) {
      in_block(from, [&] {
        own.source.fail("the handler " + quote(outline_.id(own.to)) + " has " + std::to_string(needed) +
                        " parameters, and the clause gives it " + std::to_string(given) +
                        ": its 'args', then the values of the tag, then with 'ref' the exception");
      });
    }
    if (given != 0) clause.assignment = assign(from, own, caught);
    return clause;
  }

  [[nodiscard]] std::string exit(BlockId block) const override {
    const Outline::Block& own = outline_.blocks[block];
    if (own.exit == ir::Exit::Unreachable)
      return R"(throw Object.assign(new Error("unreachable"), { )" + std::string(kJsTrapProperty) +
             ": true });";
    if (own.exit == ir::Exit::Throw)
      return "throw " + (own.rethrows ? item(block, own.operand) : new_exception(block)) + ";";
    if (own.exit == ir::Exit::TailCall) return "return " + item(block, own.operand) + ";";
    const JsonList results = values(block, own.operand, result_types_);
    if (results.empty()) return {};
    return "return " + (own.operand.items().count() > 1 ? results.array() : results.inside()) + ";";
  }

  [[nodiscard]] std::string spare_name(std::string wanted) const override {
    while (dollar_names_.contains(wanted) || variables_.find(wanted) != kNone) wanted += '_';
    return wanted;
  }

 private:
  using Types = std::vector<std::optional<ir::Type>>;

  // The statement that gives the edge's target its arguments, and then `more`.
  [[nodiscard]] std::string assign(BlockId from, const Outline::Edge& edge,
                                   std::span<const std::string> more) const {
    JsonList names;
    Types types;
    for (const Json param : outline_.blocks[edge.to].params.items()) {
      const std::string_view name = JsDeclaration(param).name;
      names.add(name);
      types.push_back(types_[variables_.find(name)]);
    }
    JsonList given = values(from, edge.args(), types);
    for (const std::string& value : more) given.add(value);
    return types.size() > 1 ? names.array() + " = " + given.array() + ";"
                            : names.inside() + " = " + given.inside() + ";";
  }

  [[nodiscard]] const JsTag& find_tag(BlockId block, Json source, std::string_view word) const {
    const JsTag* tag = nullptr;
    in_block(block, [&] {
      tag = &tags_.find(source, word);
      if (variables_.find(tag->class_name) != kNone || scoped_names_.find(tag->class_name) != kNone)
        source.fail("a variable of this function hides the class of the tag " + quote(word), word);
    });
    return *tag;
  }

  [[nodiscard]] std::string new_exception(BlockId block) const {
    const Json source = outline_.blocks[block].operand;
    const JsThrow thrown(source);
    const JsTag& tag = find_tag(block, source, thrown.tag);
    JsonList arguments;
    in_block(block, [&] {
      if (!thrown.words) {
        arguments.add(read_js_expression(source, thrown.rest).text);
        return;
      }
      if (thrown.words->size() != tag.types.size() && !tag.is_imported) {
        source.fail("the tag " + quote(thrown.tag) + " has " + std::to_string(tag.types.size()) +
                        " values, and this gives it " + std::to_string(thrown.words->size()),
                    thrown.tag);
      }
      for (std::size_t i = 0; i < thrown.words->size(); ++i)
        arguments.add(as_big_int((*thrown.words)[i], tag.types, i).value_or(std::string((*thrown.words)[i])));
    });
    return "new " + tag.class_name + "(" + arguments.inside() + ")";
  }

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
  void check_mentions(BlockId block) {
    for_each_text(outline_, block, [&](Json text, bool is_apart) {
      // Most code has no name to look for, and need not be split into tokens once more.
      if (scoped_in_.empty() && !has_dollar_sign(text)) return;
      for (const JsToken& token : tokens_of(outline_.blocks[block], text)) {
        if (token.kind != JsToken::Kind::Name) continue;
        check_not_taken(token.source, token.text);
        if (token.text.starts_with('$')) dollar_names_.insert(token.text);
        const std::uint32_t scoped = scoped_names_.find(token.text);
        if (scoped == kNone || (scoped_in_[scoped] == block && !is_apart)) continue;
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

  [[nodiscard]] JsExpression expression(BlockId block, Json value) const {
    JsExpression read;
    in_block(block, [&] { read = read_js_expression(value, value.text()); });
    return read;
  }

  // An expression that can stand in a list, or after `return`.
  [[nodiscard]] std::string item(BlockId block, Json value) const {
    return expression(block, value).within(JsBinding::Assignment);
  }

  // An integer that is meant as an i64, at `position` in a list of these types.
  static std::optional<std::string> as_big_int(std::string_view text, const Types& types,
                                               std::size_t position) {
    const bool is_i64 = position < types.size() && types[position] == ir::Type::I64;
    const std::optional<std::uint64_t> bits = is_i64 ? parse_number(text, ir::Type::I64) : std::nullopt;
    return bits ? std::optional(std::to_string(static_cast<std::int64_t>(*bits)) + "n") : std::nullopt;
  }

  [[nodiscard]] JsonList values(BlockId block, Json list, const Types& types) const {
    JsonList texts;
    std::size_t position = 0;
    for (const Json value : list.items()) {
      const std::optional<std::string> number = as_big_int(value.text(), types, position++);
      texts.add(number ? *number : item(block, value));
    }
    return texts;
  }

  const Outline& outline_;
  const JsTags& tags_;
  NameIndex variables_;                         // the function's parameters first
  std::vector<std::optional<ir::Type>> types_;  // by variable
  std::size_t parameter_count_ = 0;
  std::deque<std::string> made_names_;  // of parameters that have only a type
  std::vector<std::optional<ir::Type>> result_types_;
  std::vector<std::vector<JsSnippet>> lines_;  // by block
  NameIndex scoped_names_;
  std::vector<BlockId> scoped_in_;           // by scoped name, and so in ascending order
  std::set<std::string_view> dollar_names_;  // those in the text that start with a dollar sign
};

}  // namespace

std::optional<Error> find_foreign_text(const Outline& outline) {
  for (BlockId block = 0; block < outline.blocks.size(); ++block) {
    std::optional<JsToken> found;
    for_each_text(outline, block, [&](Json text, bool /*is_apart*/) {
      const bool has_plain_words = is_tagged(outline.blocks[block], text) && JsThrow(text).words;
      if (!found && !has_plain_words) found = find_foreign_token(tokens_of(outline.blocks[block], text));
    });
    if (!found) continue;
    return Error{.cause = quote(found->source.text()) +
                          " is not JavaScript, so the function is written as a sketch that cannot run",
                 .block = std::string(outline.id(block)),
                 .offset = found->source.offset()};
  }
  return std::nullopt;
}

std::unique_ptr<JsText> js_code(const FunctionSource& source, const Outline& outline, const JsTags& tags) {
  return std::make_unique<JsCode>(source, outline, tags);
}

}  // namespace reloop::formats
