#include "lines.h"

#include <algorithm>
#include <utility>

#include "support/table.h"

namespace reloop::fuzz {
namespace {

enum Statement : unsigned {
  kCopy,
  kSwap,
  kLog,
  kAccumulate,
  kCommonOperation,
  kAnyOperation,
  kSelect,
  kMemory,
  kGlobal,
  kCall,
  kRepeat,
  kBulk,
  kTable,
  kStatements
};

constexpr const char* kIntegers[] = {"0",  "1",   "0",   "2",   "-1",    "3",    "1",          "4",
                                     "7",  "8",   "16",  "24",  "31",    "32",   "33",         "63",
                                     "64", "-64", "128", "255", "65535", "8192", "2147483647", "-2147483648"};
constexpr const char* kLongIntegers[] = {"4294967295", "4294967296", "0x7fffffffffffffff",
                                         "0x8000000000000000", "0x1000001000000001"};
constexpr const char* kFloats[] = {"0",   "-0",         "1",           "-1",   "0.5",  "2",    "-3.5",
                                   "0.1", "2147483648", "-2147483649", "1e19", "1e30", "+inf", "-inf"};

bool has(std::string_view name, std::string_view part) { return name.find(part) != std::string_view::npos; }

using Rows = std::vector<const ir::OpInfo*>;

// The operations that a program may use, by the type of their last operand.
struct Repertoire {
  std::array<Rows, ir::kValueTypes> common, any, accesses;
  Rows comparisons;

  Repertoire() {
    for (const ir::OpInfo& row : ir::all_ops()) {
      // Float lanes could hold NaNs, whose bits an engine may choose. wabt cannot wait or notify, and lacks
      // relaxed SIMD.
      const bool is_excluded = has(row.name, "f32x4") || has(row.name, "f64x2") || has(row.name, "memory.") ||
                               row.feature == ir::Feature::RelaxedSimd || row.prefix == 0xff;
      if (row.has_signature && row.arity > 0 && !row.is_structural && !is_excluded) add(row);
    }
  }

  void add(const ir::OpInfo& row) {
    const std::uint32_t last = index_of(row.params[row.arity - 1]);
    if (row.immediate == ir::Immediate::MemArg) {
      Rows& rows = accesses[row.arity == 1 ? index_of(row.result) : last];
      rows.insert(rows.end(), row.family == ir::Family::Atomic ? 1 : has(row.name, "_") ? 8 : 24, &row);
    }
    if (row.immediate != ir::Immediate::None && row.immediate != ir::Immediate::Lane) return;
    any[last].push_back(&row);
    const auto has_any = [&](std::initializer_list<const char*> parts) {
      return std::any_of(parts.begin(), parts.end(), [&](const char* part) { return has(row.name, part); });
    };
    if (has_any({".add", ".sub", ".mul", ".and", "or", ".sh", ".eq", "wrap", ".extend"}))
      common[last].push_back(&row);
    if (row.result == Type::I32 && has_any({".eq", ".ne", ".lt", ".le", ".gt", ".ge"}))
      comparisons.push_back(&row);
  }
};

const Repertoire& repertoire() {
  static const Repertoire all;
  return all;
}

}  // namespace

std::string signature_text(const ir::Signature& signature) {
  std::string text = "(param";
  for (const Type type : signature.params) text += " " + type_name(type);
  text += ") (result";
  for (const Type type : signature.results) text += " " + type_name(type);
  return text + ")";
}

Style::Style(Choices& choices)
    : types(3, Type::I32),
      statements{kCommonOperation},
      variables(choices.pick({2, 1, 3, 4, 6})),
      literal_percent(choices.pick({20, 5, 50})),
      trap_percent(choices.pick({0, 2, 2, 20})),
      host_percent(choices.pick({30, 0, 0, 60})),
      most_lines(choices.pick({3, 2, 5, 8, 20})) {
  for (const Type type : kTypes) {
    if (choices.chance(type == Type::I64 ? 50 : 20)) types.push_back(type);
  }
  for (unsigned kind = 0; kind < kStatements; ++kind) {
    statements.insert(statements.end(), kind < kBulk ? choices.pick({0, 0, 1, 2, 8}) : choices.chance(15),
                      kind);
  }
}

LineWriter::LineWriter(Choices& choices, const Style& style, std::span<const ir::Signature> functions)
    : choices_(choices), style_(style), functions_(functions) {
  for (const Type type : functions.back().params) variables_[index_of(type)].push_back(declare(type));
  pointer_ = declare(Type::I32);
}

Operand LineWriter::declare(Type type) {
  return declared_.emplace_back(Operand{"v" + std::to_string(declared_.size()), type});
}

Operand LineWriter::variable(Type type) {
  Operands& pool = variables_[index_of(type)];
  while (pool.size() < style_.variables) pool.push_back(declare(type));
  return choices_.pick(pool);
}

Operand LineWriter::literal(Type type) {
  if (is_float(type)) return {choices_.pick(kFloats), type};
  if (type == Type::FuncRef) return compute(type, choices_.pick({"ref.null func", "ref.func f0"}), {});
  if (type == Type::V128) {
    return compute(type, choices_.pick({"v128.const i64x2 0 0", "v128.const i32x4 0 0 1 -2"}), {});
  }
  if (type == Type::I64 && choices_.chance(15)) return {choices_.pick(kLongIntegers), type};
  if (!choices_.chance(20))
    last_integer_ = kIntegers[choices_.below(choices_.chance(50) ? std::size(kIntegers) : 6)];
  return {last_integer_, type};
}

Operand LineWriter::operand(Type type) {
  for (std::size_t i = pending_.size(); i-- > 0;) {
    if (pending_[i].type != type || choices_.chance(30)) continue;
    Operand result = pending_[i];
    if (!choices_.chance(20)) pending_.erase(pending_.begin() + i);
    return result;
  }
  if (choices_.chance(style_.literal_percent)) return literal(type);
  const Operand any = choices_.pick(declared_);
  return any.type == type && choices_.chance(15) ? any : variable(type);
}

Operands LineWriter::operands(std::span<const Type> types) {
  Operands all;
  for (const Type type : types) all.push_back(operand(type));
  return all;
}

Operand LineWriter::condition() {
  if (choices_.chance(style_.host_percent)) return with_number(compute(Type::I32, "call next", {}), "and", 1);
  const ir::OpInfo& row = *choices_.pick(repertoire().comparisons);
  if (!choices_.chance(row.params[0] == Type::I32 ? 90 : 25)) return operand(Type::I32);
  return compute(Type::I32, std::string(row.name), operands({row.params.data(), row.arity}));
}

void LineWriter::emit(const Operands& destinations, const std::string& instruction, const Operands& args) {
  std::string line;
  for (const Operand& destination : destinations) line += destination.word + " ";
  line += (destinations.empty() ? "" : "= ") + instruction;
  for (const Operand& arg : args) {
    line += " " + arg.word;
    lines_.text += arg.push();
  }
  lines_.json.push_back(line);
  // The text format puts a $ before the name that follows these.
  const bool has_name =
      has(instruction, "call ") || has(instruction, "global.") || has(instruction, "ref.func");
  lines_.text += std::string(instruction).insert(instruction.find(' ') + 1, has_name ? "$" : "") + " ";
  if (instruction.starts_with("call_indirect") && choices_.chance(40)) {
    std::string& json = lines_.json.back();
    json.insert(json.find('('), choices_.pick({"likely=f0 ", "likely=f1 likely=f0 ", "likely=f2 "}));
  }
  for (std::size_t i = destinations.size(); i-- > 0;) lines_.text += destinations[i].pop();
  lines_.text += "\n";
}

Operand LineWriter::compute(Type type, const std::string& instruction, const Operands& args) {
  Operand result = declare(type);
  emit({result}, instruction, args);
  return result;
}

Operand LineWriter::with_number(const Operand& left, const char* instruction, std::int64_t right) {
  return compute(left.type, type_name(left.type) + "." + instruction,
                 {left, {std::to_string(right), left.type}});
}

void LineWriter::assign(const Operand& destination, const Operand& source) {
  emit({destination}, "", {source});
}

void LineWriter::keep(const Operand& result) {
  if (choices_.chance(30)) return assign(variable(result.type), result);
  pending_.push_back(result);
}

Operand LineWriter::without_nan(const Operand& value) {
  if (!is_float(value.type) || !value.is_variable()) return value;
  const Operand is_number = compute(Type::I32, type_name(value.type) + ".eq", {value, value});
  return compute(value.type, "select", {value, {"7", value.type}, is_number});
}

void LineWriter::operate(const ir::OpInfo& row) {
  std::string name(row.name);
  Operands args = operands({row.params.data(), row.arity});
  if (row.arity == 2 && choices_.chance(35)) args[1] = literal(args[1].type);
  if (row.effects.may_trap() && !choices_.chance(style_.trap_percent)) {
    if (row.arity == 1) name.insert(name.find("_f"), "_sat");
    if (row.arity == 2 && (args[1].is_variable() || args[1].word == "0"))
      args[1] = with_number(args[1], "or", 1);
  }
  if (has(name, "reinterpret") || has(name, "copysign")) args.back() = without_nan(args.back());
  if (row.immediate == ir::Immediate::Lane) name += " " + std::to_string(choices_.below(2));
  keep(compute(row.result, name, args));
}

Operand LineWriter::address() {
  if (choices_.chance(style_.trap_percent)) {
    return choices_.chance(50) ? operand(Type::I32) : Operand{choices_.pick({"65528", "65532", "-4"})};
  }
  switch (choices_.below(8)) {
    case 1:
    case 2: return {choices_.pick({"0", "4", "8", "9", "8200"})};
    case 3: return with_number(operand(Type::I32), "and", 24);
    case 4:
      return with_number(pointer_, "add",
                         choices_.pick({4, 8, 64, 100, choices_.chance(style_.trap_percent) ? -4 : 1}));
    case 5: assign(pointer_, with_number(operand(Type::I32), "and", 24)); [[fallthrough]];
    default: return pointer_;
  }
}

void LineWriter::access_memory() {
  const Rows& rows = repertoire().accesses[index_of(type())];
  if (rows.empty()) return;
  const ir::OpInfo& row = *choices_.pick(rows);
  Operands args{address()};
  for (unsigned i = 1; i < row.arity; ++i) args.push_back(without_nan(operand(row.params[i])));
  const std::string instruction =
      std::string(row.name) + choices_.pick({"", "", " offset=4", " offset=8", " offset=2"});
  row.result == Type::Void ? emit({}, instruction, args) : keep(compute(row.result, instruction, args));
}

void LineWriter::access_global() {
  const Type of = type();
  const std::string name = choices_.pick({" shown_", " hidden_"}) + type_name(of);
  choices_.chance(40) ? emit({}, "global.set" + name, {operand(of)})
                      : keep(compute(of, "global.get" + name, {}));
}

void LineWriter::access_in_bulk() {
  const Operand size{choices_.pick({"6", "0", "1", "8", "16"})};
  switch (choices_.below(6)) {
    case 0: return emit({}, "memory.fill", {address(), operand(Type::I32), size});
    case 1: return emit({}, "memory.copy", {address(), address(), size});
    case 2: return emit({}, "memory.init 1", {address(), {"1"}, size});
    case 3: return keep(compute(Type::I32, "memory.grow", {{choices_.pick({"0", "1"})}}));
    case 4: return keep(compute(Type::I32, "memory.size", {}));
    default: return emit({}, choices_.chance(style_.trap_percent) ? "data.drop 1" : "nop", {});
  }
}

void LineWriter::access_table() {
  const Operand slot = with_number(operand(Type::I32), "and", kTableSize - 1);
  switch (choices_.below(5)) {
    case 0: return keep(compute(Type::I32, "ref.is_null", {compute(Type::FuncRef, "table.get 0", {slot})}));
    case 1: return emit({}, "table.set 0", {slot, literal(Type::FuncRef)});
    case 2: return emit({}, "table.copy", {slot, {"1"}, {"1"}});
    case 3: return keep(compute(Type::I32, "table.grow 0", {literal(Type::FuncRef), slot}));
    default: return keep(compute(Type::I32, "table.size 0", {}));
  }
}

// The table starts with functions 0 and 1, which have one signature.
std::string LineWriter::start_call(std::size_t callee, Operands& args) {
  args = operands(functions_[callee].params);
  if (callee > 1 || functions_.size() < 3 || choices_.chance(60)) return "call f" + std::to_string(callee);
  const Operand slot = choices_.chance(40) ? literal(Type::I32) : operand(Type::I32);
  args.push_back(with_number(slot, "and", choices_.chance(style_.trap_percent) ? 7 : 1));
  return "call_indirect " + signature_text(functions_[callee]);
}

void LineWriter::call() {
  const std::size_t callees = functions_.size() - (choices_.chance(3) ? 0 : 1);
  if (callees == 0) return keep(compute(Type::I32, "call next", {}));
  const std::size_t callee = choices_.below(callees);
  Operands args, results;
  const std::string instruction = start_call(callee, args);
  for (const Type type : functions_[callee].results) results.push_back(declare(type));
  emit(results, instruction, args);
  for (const Operand& result : results) keep(result);
}

std::optional<Lines> LineWriter::tail_call() {
  const std::size_t callee = choices_.below(functions_.size());
  if (functions_[callee].results != functions_.back().results) return std::nullopt;
  Operands args;
  const std::string instruction = start_call(callee, args);
  Lines before = std::exchange(lines_, {});
  emit({}, instruction, args);
  return std::exchange(lines_, std::move(before));
}

void LineWriter::swap() {
  const Type of = type();
  const Operand one = variable(of), other = variable(of), saved = declare(of);
  assign(saved, one);
  assign(one, other);
  assign(other, saved);
}

// In a loop these make chains that are independent of each other.
void LineWriter::accumulate(const Operand& total) {
  if (!ir::is_number(total.type)) return;
  const Operand amount = choices_.chance(50) ? literal(total.type) : operand(total.type);
  emit({total}, type_name(total.type) + choices_.pick({".add", ".sub", ".mul"}), {total, amount});
}

void LineWriter::statement() {
  const Lines before = std::exchange(lines_, {});
  const unsigned kind = choices_.pick(style_.statements);
  const Type of = !pending_.empty() && choices_.chance(70) ? pending_.back().type : type();
  switch (kind) {
    case kCopy: assign(variable(of), operand(of)); break;
    case kSwap: swap(); break;
    case kLog: log(operand(of)); break;
    case kAccumulate: accumulate(variable(of)); break;
    case kSelect:
      keep(compute(of, "select (result " + type_name(of) + ")", {operand(of), operand(of), condition()}));
      break;
    case kMemory: access_memory(); break;
    case kGlobal: access_global(); break;
    case kCall: call(); break;
    case kRepeat:
      lines_ = earlier_.empty()
                   ? Lines{}
                   : earlier_.rbegin()[choices_.below(std::min<std::size_t>(earlier_.size(), 6))];
      break;
    case kBulk: access_in_bulk(); break;
    case kTable: access_table(); break;
    default: {
      const Rows& rows = (kind == kCommonOperation ? repertoire().common : repertoire().any)[index_of(of)];
      if (!rows.empty()) operate(*choices_.pick(rows));
    }
  }
  earlier_.push_back(std::exchange(lines_, before));
  lines_.append(earlier_.back());
}

// Most results that still wait go into variables. The rest are used in another block, or never.
Lines LineWriter::take() {
  std::erase_if(pending_, [&](const Operand& result) {
    if (choices_.chance(25)) return choices_.chance(50);
    assign(variable(result.type), result);
    return true;
  });
  return std::exchange(lines_, {});
}

}  // namespace reloop::fuzz
