#include "program.h"

#include <algorithm>
#include <map>

#include "formats/json_text.h"
#include "lines.h"

namespace reloop::fuzz {
namespace {

using formats::json_string;
using formats::JsonList;

constexpr std::string_view kStepMark = "(;step;)";

std::string words_json(const Operands& operands) {
  JsonList list;
  for (const Operand& operand : operands) list.add(json_string(operand.word));
  return list.array();
}

std::string push_all(const Operands& operands) {
  std::string text;
  for (const Operand& operand : operands) text += operand.push();
  return text;
}

// An edge or a terminator, in both spellings.
struct Exit {
  std::string json;
  std::string text;
};

class FunctionWriter {
 public:
  FunctionWriter(Choices& choices, const Style& style, std::span<const ir::Signature> functions,
                 unsigned size)
      : choices_(choices),
        style_(style),
        signature_(functions.back()),
        code_(choices, style, functions),
        params_(size),
        param_percent_(choices.pick({0, 0, 30, 80})),
        back_percent_(choices.pick({20, 0, 10, 45})),
        far_percent_(choices.pick({10, 0, 40, 90})),
        switch_percent_(choices.pick({10, 0, 40})),
        has_weights_(choices.chance(30)),
        state_(code_.declare(Type::I32)) {
    for (unsigned block = 1; block < size; ++block) add_params(params_[block]);
  }

  // The rest of the function's JSON object, and of its text.
  Exit write() {
    std::string blocks, text = "loop $next ";
    for (std::size_t block = 0; block < params_.size(); ++block) text += "block ";
    text += std::string(kStepMark) + " local.get $block br_table";
    for (std::size_t block = 0; block < params_.size(); ++block) text += " " + std::to_string(block);
    for (block_ = 0; block_ < params_.size(); ++block_) {
      const Exit block = write_block();
      blocks += (block_ == 0 ? "\n  " : ",\n  ") + block.json;
      text += "\nend\n" + block.text;
    }
    JsonList params, locals, results;
    std::string params_text, results_text, locals_text = "(local $block i32) ";
    for (std::size_t i = 0; i < code_.declared().size(); ++i) {
      const auto& [name, type] = code_.declared()[i];
      const bool is_param = i < signature_.params.size();
      (is_param ? params : locals).add(json_string(name + ": " + type_name(type)));
      (is_param ? params_text : locals_text) +=
          (is_param ? "(param $" : "(local $") + name + " " + type_name(type) + ") ";
    }
    for (const Type type : signature_.results) {
      results.add(json_string(type_name(type)));
      results_text += "(result " + type_name(type) + ") ";
    }
    JsonList json;
    json.add("params", params.array()).add("results", results.array()).add("locals", locals.array());
    return {json.add("blocks", "[" + blocks + "]").inside(),
            params_text + results_text + locals_text + text + " end unreachable"};
  }

 private:
  void add_params(Operands& params) {
    for (unsigned i = choices_.chance(param_percent_) ? 1 + choices_.below(4) : 0; i > 0; --i) {
      const Operand param = code_.variable(code_.type());
      const auto is_same = [&](const Operand& other) { return other.word == param.word; };
      if (std::none_of(params.begin(), params.end(), is_same)) params.push_back(param);
    }
  }

  Exit write_block() {
    for (unsigned i = block_ == 0 ? choices_.below(5) : 0; i > 0; --i) {
      code_.assign(code_.variable(Type::I32), code_.compute(Type::I32, "call next", {}));
    }
    const unsigned most_lines = params_.size() == 1 ? 4 * style_.most_lines : style_.most_lines;
    for (unsigned i = choices_.chance(25) ? 0 : choices_.below(most_lines + 1); i > 0; --i) code_.statement();
    if (choices_.chance(switch_percent_)) code_.assign(state_, {std::to_string(choices_.below(4))});
    const Exit exit = terminator();
    const Lines lines = code_.take();
    JsonList code, json;
    for (const std::string& line : lines.json) code.add(json_string(line));
    json.add_number("id", block_).add("params", words_json(params_[block_])).add("code", code.array());
    return {json.add(exit.json).object(), lines.text + exit.text};
  }

  Exit edge_to(unsigned block) {
    Operands args;
    for (const Operand& param : params_[block]) args.push_back(code_.operand(param.type));
    JsonList json;
    json.add_number("to", block).add("args", words_json(args));
    if (has_weights_) json.add("weight", choices_.pick({"1", "0", "5", "1000", "0.01", "3e38"}));
    std::string text = push_all(args);
    for (std::size_t i = args.size(); i-- > 0;) text += params_[block][i].pop();
    return {json.object(), text + "i32.const " + std::to_string(block) + " local.set $block br $next "};
  }

  unsigned distance(unsigned most) {
    return choices_.below(choices_.chance(far_percent_) ? most : std::min(most, 3U));
  }

  Exit forward() { return edge_to(block_ + 1 + distance(params_.size() - 1 - block_)); }
  Exit backward() { return edge_to(block_ - distance(block_ + (params_.size() < 4 ? 1 : 0))); }
  Exit any_edge() { return choices_.chance(back_percent_ / 2) ? backward() : forward(); }

  Exit terminator() {
    if (block_ + 1 == params_.size() || (block_ > 1 && choices_.chance(6))) return leave();
    if (choices_.chance(switch_percent_)) return switch_on();
    if (choices_.chance(back_percent_)) return branch(loop_condition(), backward(), forward());
    if (choices_.chance(60)) return branch(code_.condition(), edge_to(block_ + 1), any_edge());
    const Exit edge = any_edge();
    return {"\"goto\": " + edge.json, edge.text};
  }

  // One that will fail before long.
  Operand loop_condition() {
    if (choices_.chance(style_.host_percent))
      return code_.with_number(code_.compute(Type::I32, "call next", {}), "and", 1);
    const Operand counter = choices_.chance(30) ? code_.variable(Type::I32) : code_.declare(Type::I32);
    code_.assign(counter, code_.with_number(counter, "add", 1));
    return code_.with_number(counter, choices_.pick({"and", "lt_u"}), 3);
  }

  Exit branch(Operand condition, Exit then, Exit otherwise) {
    if (choices_.chance(30)) {
      condition = code_.compute(Type::I32, "i32.eqz", {condition});
      std::swap(then, otherwise);
    }
    JsonList json;
    json.add_string("if", condition.word).add("then", then.json).add("else", otherwise.json);
    return {json.inside(), condition.push() + "if " + then.text + "end " + otherwise.text};
  }

  Exit switch_on() {
    const Type type = choices_.chance(20) ? Type::I64 : Type::I32;
    const std::int64_t top =
        type == Type::I32 ? INT32_MAX : choices_.pick({INT64_MAX, std::int64_t{1} << 32});
    const std::int64_t bottom = type == Type::I32 ? INT32_MIN : INT64_MIN;
    const std::int64_t start =
        choices_.chance(40) ? choices_.pick<std::int64_t>({-3, 2, 100, top - 63, bottom}) : 0;
    const unsigned span = choices_.pick({4, 4, 8, 64});
    Operand value = start == 0 && type == Type::I32 && choices_.chance(50) ? state_ : code_.operand(type);
    if (start != 0 || choices_.chance(30) || (type == Type::I64 && !value.is_variable()))
      value = code_.with_number(code_.with_number(value, "and", span - 1), "add", start);

    std::vector<Exit> edges;
    for (unsigned i = 2 + choices_.below(4); i > 0; --i) edges.push_back(any_edge());
    std::map<std::int64_t, std::size_t> cases;
    for (unsigned i = choices_.below(span + 3); i > 0; --i) {
      const std::int64_t key = choices_.chance(15) ? choices_.pick<std::int64_t>({-1, 0, 1, 255, top, bottom})
                                                   : start + choices_.below(span);
      cases[key] = choices_.below(edges.size());
    }
    JsonList cases_json, json;
    std::string text;
    for (const auto& [key, edge] : cases) {
      const Operand number{std::to_string(key), type};
      cases_json.add(number.word, edges[edge].json);
      text += value.push() + number.push() + type_name(type) + ".eq if " + edges[edge].text + "end\n";
    }
    json.add_string("switch", value.word).add("cases", cases_json.object()).add("default", edges[0].json);
    return {json.inside(), text + edges[0].text};
  }

  Exit leave() {
    if (choices_.chance(style_.trap_percent)) return {"\"unreachable\": true", "unreachable"};
    for (unsigned i = choices_.below(7); i > 0; --i) code_.log(code_.variable(code_.type()));
    if (const std::optional<Lines> call = choices_.chance(12) ? code_.tail_call() : std::nullopt) {
      return {"\"tail_call\": " + json_string(call->json[0]), call->text + "return"};
    }
    const Operands results = code_.operands(signature_.results);
    return {"\"return\": " + words_json(results), push_all(results) + "return"};
  }

  Choices& choices_;
  const Style& style_;
  const ir::Signature& signature_;
  LineWriter code_;
  std::vector<Operands> params_;  // of each block
  unsigned param_percent_, back_percent_, far_percent_, switch_percent_;
  bool has_weights_;
  Operand state_;  // it holds only small constants, as a state machine's does
  unsigned block_ = 0;
};

ir::Signature random_signature(Choices& choices, const Style& style) {
  ir::Signature signature;
  for (unsigned i = choices.pick({1, 0, 2, 3, 5}); i > 0; --i)
    signature.params.push_back(choices.pick(style.types));
  for (unsigned i = choices.pick({1, 0, 1, 1, 2, 3}); i > 0; --i)
    signature.results.push_back(choices.pick(style.types));
  return signature;
}

class ModuleWriter {
 public:
  explicit ModuleWriter(Choices& choices) : choices_(choices), style_(choices) {}

  Program write() {
    text_ =
        "(module (import \"env\" \"step\" (func $step)) (import \"env\" \"next\" (func $next (result "
        "i32)))\n";
    functions_.add(R"({"name": "next", "import": ["env", "next"], "results": ["i32"]})");
    for (const Type type : kTypes) import_log(type_name(type));
    text_ += "(memory (export \"memory\") 1 2)\n";
    for (const Type type : kTypes) add_global("shown_", type), add_global("hidden_", type);
    const unsigned count = choices_.pick({1, 1, 2, 3, 4, 6});
    for (unsigned i = 0; i < count; ++i) add_function(i + 1 == count);

    const std::string second = count > 1 ? "f1" : "f0", size = std::to_string(kTableSize);
    const std::string bytes = "Any bytes will do, so long as they differ: 0123456789~|";
    JsonList json;
    json.add("functions", functions_.array()).add("globals", globals_.array());
    json.add("memories", R"([{"min": 1, "max": 2, "export": "memory"}])");
    json.add("tables", R"([{"type": "funcref", "min": )" + size + R"(, "max": 8}])");
    json.add("elements", R"([{"offset": 0, "functions": ["f0", ")" + second + "\"]}]");
    json.add("data",
             R"([{"offset": 3, "text": ")" + bytes + R"("}, {"mode": "passive", "text": ")" + bytes + "\"}]");
    text_ += "(table " + size + " 8 funcref) (elem (i32.const 0) $f0 $" + second + ")";
    return {json.object(), text_ + "(data (i32.const 3) \"" + bytes + "\") (data \"" + bytes + "\"))"};
  }

 private:
  void import_log(const std::string& type) {
    const std::string name = json_string("log_" + type);
    functions_.add(JsonList()
                       .add("name", name)
                       .add("import", "[\"env\", " + name + "]")
                       .add("params", "[\"" + type + "\"]")
                       .object());
    text_ += "(import \"env\" " + name + " (func $log_" + type + " (param " + type + ")))\n";
  }

  void add_global(const std::string& kind, Type type) {
    const std::string name = kind + type_name(type);
    const bool is_shown = kind == "shown_";
    JsonList json;
    json.add_string("name", name).add_string("type", type_name(type)).add("mutable", "true");
    globals_.add(json.add("export", is_shown ? "true" : "false").object());
    const std::string zero = type == Type::FuncRef
                                 ? "ref.null func"
                                 : type_name(type) + (type == Type::V128 ? ".const i64x2 0 0" : ".const 0");
    text_ += "(global $" + name + (is_shown ? " (export \"" + name + "\")" : "") + " (mut " +
             type_name(type) + ") (" + zero + "))\n";
  }

  void add_function(bool is_last) {
    const std::string name = "f" + std::to_string(signatures_.size());
    const bool is_twin = !signatures_.empty() && choices_.chance(15);
    signatures_.push_back(is_twin || signatures_.size() == 1 ? signatures_.back()
                                                             : random_signature(choices_, style_));
    const unsigned size = 1 + choices_.below(is_last ? choices_.pick({5, 8, 12, 24}) : 6);
    if (!is_twin) body_ = FunctionWriter(choices_, style_, signatures_, size).write();
    const bool is_exported = is_last || choices_.chance(20);
    functions_.add("\n" + JsonList()
                              .add_string("name", name)
                              .add("export", is_exported ? "true" : "false")
                              .add(body_.json)
                              .object());
    text_ += "(func $" + name + (is_exported ? " (export \"" + name + "\") " : " ") + body_.text + ")\n";
  }

  Choices& choices_;
  Style style_;
  std::vector<ir::Signature> signatures_;
  Exit body_;
  JsonList functions_, globals_;
  std::string text_;
};

}  // namespace

std::string Program::metered_text() const {
  std::string metered = text;
  for (std::size_t at = 0; (at = metered.find(kStepMark, at)) != std::string::npos;) {
    metered.replace(at, kStepMark.size(), "call $step");
  }
  return metered;
}

Program make_program(Choices& choices) { return ModuleWriter(choices).write(); }

}  // namespace reloop::fuzz
