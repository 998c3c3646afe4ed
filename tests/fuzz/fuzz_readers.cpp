// The readers of CFG JSON, of its lines and of binary modules, each on through the passes and the writers.
#include "calls.h"
#include "formats/json_text.h"
#include "ir/opcode.h"
#include "oracle.h"
#include "program.h"
#include "targets.h"

namespace reloop::fuzz {
namespace {

// Whatever is read can be written as CFG JSON and compiled back.
void check_round_trip(std::string_view input) {
  const Call plain = Call().with("O", "0");
  const service::Response written = check_call(plain.with("emit", "cfg"), input);
  if (!written.errors.empty()) return;
  const service::Response back = check_call(plain, written.output);
  if (!back.errors.empty() && plain.run(input).errors.empty()) {
    report("--emit cfg does not compile back: " + back.errors[0].message() + "\n" + written.output);
  }
}

// False, if the input was refused.
bool check_input(std::string_view input) {
  const std::string bytes = bytes_derived_from(input);
  Choices choices(bytes);
  const Call call = random_call(choices);
  if (!check_call(call, input).errors.empty()) return false;
  if (choices.chance(30)) check_round_trip(input);
  return call.command == "compile";
}

// A module with one of everything that a line can name, and a variable of each type.
constexpr std::string_view kAroundLines = R"json({
  "types": [{"name": "cell", "struct": ["count: mut i32", "next: (ref null cell)"]}, {"name": "row", "array": "mut i8"}],
  "memories": [{"name": "heap", "min": 1}],
  "tables": [{"name": "table", "type": "funcref", "min": 2}, {"name": "hosts", "type": "externref", "min": 1}],
  "globals": [{"name": "sp", "type": "i32", "mutable": true}, {"name": "pi", "type": "f64"}],
  "elements": [{"name": "segment", "mode": "passive", "functions": ["pair"]}],
  "data": [{"name": "bytes", "mode": "passive", "text": "hi"}],
  "statics": [{"name": "word", "size": 8, "align": 4}],
  "functions": [
    {"name": "pair", "import": ["env", "pair"], "params": ["i32"], "results": ["i32", "i64"]},
    {"name": "main", "export": true, "results": ["i32"],
     "params": ["i: i32", "l: i64", "f: f32", "d: f64", "v: v128", "r: funcref", "e: externref", "c: (ref cell)", "a: (ref null row)"],
     "blocks": [{"id": 0, "return": ["i"], "code": )json";

const char* variable_of(ir::Type type) {
  constexpr const char* kNames[] = {"i", "l", "f", "d", "v", "r", "e"};
  return kNames[index_of(type)];
}

const char* some_immediates(Choices& choices, ir::Immediate kind) {
  using enum ir::Immediate;
  switch (kind) {
    case I32:
    case I64: return choices.pick({"1", "-0x80000000", "4_294_967_295"});
    case F32:
    case F64: return choices.pick({"1.5e3", "-0x1.8p-130", "+nan:0x200000", "-inf"});
    case V128: return choices.pick({"i16x8 0 1 2 3 -4 5 6 0xffff", "f64x2 1.5 -nan"});
    case Shuffle: return "0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 31";
    case Lane: return "1";
    case MemArg: return choices.pick({"", "offset=4", "heap offset=0xffffffff", "align=1"});
    case MemArgLane: return "offset=8 1";
    case Function: return "pair";
    case Indirect: return "table (param i32) (result i32)";
    case Global: return choices.pick({"sp", "pi", "0"});
    case Table: return choices.pick({"", "table", "hosts"});
    case TwoTables: return choices.pick({"", "table 0"});
    case ElementTable:
    case Element: return "segment";
    case DataMemory:
    case Data: return "bytes";
    case RefType: return choices.pick({"func", "extern", "none", "cell"});
    case CastType: return choices.pick({"(ref cell)", "(ref null row)", "i31ref", "funcref"});
    case Type: return choices.pick({"cell", "row"});
    case Field: return choices.pick({"cell count", "cell 1"});
    case TypeLength: return "row 2";
    case TypeData: return "row bytes";
    case TypeElement: return "row segment";
    case TwoTypes: return "row row";
    case Static: return choices.pick({"word", "word+4", "pair"});
    case Slot: return choices.pick({"16", "3 align=64"});
    default: return "";
  }
}

}  // namespace

void check_document(std::string_view input) { check_input(input); }

std::string make_document(Choices& choices) { return make_program(choices).json; }

void check_lines(std::string_view input) {
  formats::JsonList lines;
  for (std::size_t start = 0, end = 0; start < input.size(); start = end + 1) {
    end = std::min(input.find('\n', start), input.size());
    lines.add(formats::json_string(input.substr(start, end - start)));
  }
  const std::string document = std::string(kAroundLines) + lines.array() + "}]}]}";
  if (check_call(Call(), document).errors.empty()) check_round_trip(document);
}

std::string make_lines(Choices& choices) {
  std::string text;
  for (unsigned i = 1 + choices.below(3); i > 0; --i) {
    const ir::OpInfo& row = ir::all_ops()[choices.below(ir::all_ops().size())];
    if (row.result != ir::Type::Void) {
      text.append(choices.pick({variable_of(row.result), "x", "y: i64", "x, y"})).append(" = ");
    }
    text.append(row.name).append(" ").append(some_immediates(choices, row.immediate));
    for (unsigned k = 0, count = row.has_signature ? row.arity : choices.below(4); k < count; ++k) {
      const char* fitting =
          row.has_signature ? variable_of(row.params[k]) : choices.pick({"i", "i", "r", "c", "a"});
      text.append(" ").append(choices.chance(25) ? choices.pick({"0", "x", "-1", "2.5"}) : fitting);
    }
    text += choices.chance(15) ? "\nx = i\n" : "\n";
  }
  return text;
}

void check_module(std::string_view input) {
  if (!input.starts_with(std::string_view("\0asm", 4)) || !check_input(input)) return;
  if (const std::optional<std::string> why = find_invalidity(input))
    report("an invalid module was read: " + *why);
}

std::string make_module(Choices& choices) {
  const Call call = random_compile(choices);
  return call.run(make_program(choices).json).output;
}

}  // namespace reloop::fuzz
