// A compiler for Tally, the tiny language of docs/back-end.md. It writes an object for wasm-ld to standard
// output.
#include <reloop/builder.h>

#include <charconv>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <map>
#include <span>
#include <sstream>
#include <stdexcept>

namespace {

using reloop::Block;
using reloop::Function;
using reloop::Operand;
using reloop::Type;
using Words = std::span<const std::string>;

class Compiler {
 public:
  explicit Compiler(std::string file) : file_(std::move(file)) {}

  void add_line(const std::string& text, std::uint32_t line) {
    std::istringstream stream(text);
    std::vector<std::string> words;
    for (std::string word; stream >> std::ws && stream.peek() != '#' && stream >> std::quoted(word);)
      words.push_back(word);
    if (words.empty()) return;
    if (open_.empty()) return declare(words);
    const auto column = static_cast<std::uint32_t>(text.find_first_not_of(" \t") + 1);
    f_->set_position(file_, line, column);
    statement(words);
  }

  [[nodiscard]] std::string finish(int level) const {
    if (!open_.empty()) throw std::runtime_error("an 'end' is missing");
    const auto compiled = module_.compile({.level = level, .format = reloop::Format::Object, .debug = true});
    if (!compiled) throw std::runtime_error(compiled.error().message());
    return compiled->bytes;
  }

 private:
  // A `func`, `if`, `while`, `try` or `catch` that awaits its `end`.
  struct Open {
    std::string keyword;
    Block after = {};
    Block target = {};  // where `end` jumps to; or the handler of a `try`
  };

  void declare(Words words) {
    if (words.size() < 2 || (words[0] != "func" && words[0] != "extern"))
      throw std::runtime_error("expected 'func' or 'extern', and a name");
    const Words params = words.subspan(2);
    f_ = module_.add_function(words[1], std::vector(params.size(), Type::I32), {Type::I32});
    functions_.insert_or_assign(words[1], *f_);
    if (words[0] == "extern") return module_.add_import(*f_, "env", words[1]);
    module_.add_export(*f_, words[1]);
    variables_.clear();
    for (std::uint32_t i = 0; i < params.size(); ++i) {
      f_->set_param_name(i, params[i]);
      variables_[params[i]] = f_->param(i);
    }
    open_.push_back({"func"});
  }

  void statement(Words words) {
    const std::string& keyword = words[0];
    const Words rest = words.subspan(1);
    if (keyword == "if" || keyword == "while") return start_branch(keyword, rest);
    if (keyword == "try") return start_try();
    if (keyword == "catch" && rest.size() == 1) return start_catch(rest[0]);
    if (keyword == "end") return end();
    if (keyword == "print" && rest.size() == 1) return print(rest[0] + "\n");
    if (keyword == "return") {
      f_->ret({expression(rest)});
    } else if (keyword == "throw") {
      f_->emit("throw", {error_, expression(rest)});
    } else if (!rest.empty() && rest[0] == "=") {
      const Operand value = expression(rest.subspan(1));
      f_->set(variable(keyword), value);
    } else {
      expression(words);
    }
    if (!f_->is_open()) enter(f_->add_block("dead"));
  }

  Operand expression(Words words) {
    if (words.empty()) throw std::runtime_error("a value is missing");
    if (const auto callee = functions_.find(words[0]); callee != functions_.end()) {
      reloop::Operands operands{callee->second};
      for (const std::string& word : words.subspan(1)) operands.push_back(operand(word));
      return f_->emit("call", operands);
    }
    if (words.size() == 1) return operand(words[0]);
    if (words.size() != 3 || !operators_.contains(words[1]))
      throw std::runtime_error("expected a call, or A OPERATOR B");
    return f_->emit(operators_.at(words[1]), {operand(words[0]), operand(words[2])});
  }

  [[nodiscard]] Operand operand(const std::string& word) const {
    if (const auto found = variables_.find(word); found != variables_.end()) return found->second;
    std::int32_t number = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (error != std::errc() || end != word.data() + word.size())
      throw std::runtime_error("'" + word + "' is no variable and no 32-bit number");
    return number;
  }

  reloop::Variable variable(const std::string& name) {
    if (!variables_.contains(name)) variables_[name] = f_->add_variable(Type::I32, name);
    return variables_[name];
  }

  void start_branch(const std::string& keyword, Words condition) {
    const Block test = f_->add_block("test");
    const Block body = f_->add_block(keyword);
    const Block after = f_->add_block("after");
    f_->jump(test);
    enter(test);
    f_->branch(expression(condition), body, after);
    open_.push_back({keyword, after, keyword == "while" ? test : after});
    enter(body);
  }

  void end() {
    const Open open = open_.back();
    open_.pop_back();
    if (open.keyword == "try") throw std::runtime_error("a 'try' needs a 'catch'");
    if (open.keyword == "func") return f_->ret({0});
    f_->jump(open.target);
    enter(open.after);
  }

  void start_try() {
    const Block handler = f_->add_block("catch");
    caught_.push_back(f_->add_param(handler, Type::I32));
    open_.push_back({"try", f_->add_block("after"), handler});
    f_->set_handlers({{.to = handler, .tag = error_}});
  }

  void start_catch(const std::string& name) {
    Open& open = open_.back();
    if (open.keyword != "try") throw std::runtime_error("a 'catch' needs a 'try'");
    f_->jump(open.after);
    const Block handler = open.target;
    open = {"catch", open.after, open.after};
    enter(handler);
    f_->set(variable(name), caught_.back());
    caught_.pop_back();
  }

  // Each block starts without handlers, so it is given that of the innermost `try`.
  void enter(Block block) {
    f_->enter(block);
    for (auto open = open_.rbegin(); open != open_.rend(); ++open) {
      if (open->keyword == "try") return f_->set_handlers({{.to = open->target, .tag = error_}});
    }
  }

  void print(const std::string& text) {
    const reloop::Entity bytes = module_.add_static("text", {.bytes = text, .read_only = true});
    const reloop::Value slot =
        f_->stack(12, 4);  // the text's address and length, and room for the count written
    f_->emit("i32.store", {slot, f_->address(bytes)});
    f_->emit("i32.store offset=4", {slot, text.size()});
    f_->emit("call", {fd_write_, 1, slot, 1, f_->emit("i32.add", {slot, 8})});
  }

  Function import_fd_write() {
    const Function function = module_.add_function("fd_write", std::vector(4, Type::I32), {Type::I32});
    module_.add_import(function, "wasi_snapshot_preview1", "fd_write");
    return function;
  }

  const std::map<std::string, std::string> operators_ = {
      {"+", "i32.add"},   {"-", "i32.sub"},  {"*", "i32.mul"}, {"/", "i32.div_s"},
      {"%", "i32.rem_s"}, {"<", "i32.lt_s"}, {"==", "i32.eq"}};
  std::string file_;
  reloop::Module module_;
  reloop::Entity error_ = module_.add_tag("error", {Type::I32});
  Function fd_write_ = import_fd_write();
  std::map<std::string, Function> functions_;
  std::optional<Function> f_;  // the function at hand
  std::map<std::string, reloop::Variable> variables_;
  std::vector<Open> open_;
  std::vector<reloop::Value> caught_;  // the parameter of each open `try`'s handler
};

}  // namespace

int main(int count, char** arguments) {
  const std::string level = count == 3 ? arguments[2] : "-O1";
  if (count < 2 || count > 3 || (level != "-O0" && level != "-O1" && level != "-O2")) {
    std::cerr << "usage: tally SOURCE [-O0|-O1|-O2] > OBJECT\n";
    return 2;
  }
  std::uint32_t line = 0;
  try {
    std::ifstream source(arguments[1]);
    if (!source) throw std::runtime_error("cannot read the file");
    Compiler compiler(arguments[1]);
    for (std::string text; std::getline(source, text);) compiler.add_line(text, ++line);
    line = 0;
    std::cout << compiler.finish(level[2] - '0') << std::flush;
  } catch (const std::exception& error) {
    std::cerr << arguments[1] << (line == 0 ? "" : ":" + std::to_string(line)) << ": " << error.what()
              << "\n";
    return 1;
  }
  return std::cout ? 0 : 1;
}
