// Random straight-line code for one function, spelled twice: as lines of CFG JSON, and in the text format
// with a local for each variable. Results wait in a pool until later lines use them, so expressions
// interleave with each other and with effects, as the code generator finds hardest.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "choices.h"
#include "ir/opcode.h"

namespace reloop::fuzz {

using ir::Type;

// Each has two globals, and an import that logs a value.
inline constexpr Type kTypes[] = {Type::I32, Type::I64, Type::F32, Type::F64, Type::V128, Type::FuncRef};
inline constexpr unsigned kTableSize = 4;

inline std::string type_name(Type type) { return std::string(ir::name_of(type)); }
// As the text format spells it: "(param i32) (result f64)".
std::string signature_text(const ir::Signature& signature);

// A variable or a literal.
struct Operand {
  std::string word;
  Type type = Type::I32;

  [[nodiscard]] bool is_variable() const { return word[0] == 'v'; }
  [[nodiscard]] std::string push() const {
    return (is_variable() ? "local.get $" : type_name(type) + ".const ") + word + " ";
  }
  [[nodiscard]] std::string pop() const { return "local.set $" + word + " "; }
};

using Operands = std::vector<Operand>;

struct Lines {
  std::vector<std::string> json;
  std::string text;

  void append(const Lines& more) {
    json.insert(json.end(), more.json.begin(), more.json.end());
    text += more.text;
  }
};

// What the functions of one program share. Each program leaves out some kinds of code and stresses others,
// which reaches further than an even mix does.
struct Style {
  explicit Style(Choices& choices);

  std::vector<Type> types;
  std::vector<unsigned> statements;  // kinds, each as often as its weight
  unsigned variables;                // of each type
  unsigned literal_percent;
  unsigned trap_percent;  // of the operations that could trap, those left unguarded
  unsigned host_percent;  // of the conditions, those that ask the host
  unsigned most_lines;
};

class LineWriter {
 public:
  // Function `i` is called "f<i>". It may call those before it, and at times itself.
  LineWriter(Choices& choices, const Style& style, std::span<const ir::Signature> functions);

  [[nodiscard]] const Operands& declared() const { return declared_; }  // the parameters first
  Operand declare(Type type);
  Type type() { return choices_.pick(style_.types); }
  Operand variable(Type type);
  Operand literal(Type type);
  Operand operand(Type type);
  Operands operands(std::span<const Type> types);
  Operand condition();

  void emit(const Operands& destinations, const std::string& instruction, const Operands& args);
  Operand compute(Type type, const std::string& instruction, const Operands& args);
  // `instruction` is an operation of `left`'s type, without that prefix.
  Operand with_number(const Operand& left, const char* instruction, std::int64_t right);
  void assign(const Operand& destination, const Operand& source);
  void log(const Operand& value) { emit({}, "call log_" + type_name(value.type), {value}); }
  void statement();
  // A call that gives this function's results, apart from the other lines. None, if the choice does not fit.
  std::optional<Lines> tail_call();

  // The lines since the last call.
  Lines take();

 private:
  void operate(const ir::OpInfo& row);
  void access_memory();
  void access_global();
  void access_in_bulk();
  void access_table();
  // Returns the instruction, and makes its operands.
  std::string start_call(std::size_t callee, Operands& args);
  void call();
  void swap();
  void accumulate(const Operand& total);
  void keep(const Operand& result);
  Operand address();
  Operand without_nan(const Operand& value);

  Choices& choices_;
  const Style& style_;
  std::span<const ir::Signature> functions_;  // the last is the one at hand
  Operands declared_;
  std::array<Operands, ir::kValueTypes> variables_;
  Operands pending_;  // results that no line has used yet
  Operand pointer_;
  std::string last_integer_ = "1";
  Lines lines_;
  std::vector<Lines> earlier_;
};

}  // namespace reloop::fuzz
