// Bril to the builder's calls, one instruction at a time. Nothing here optimises: that is the library's job.
//
// int is i64, float is f64, and bool, char and ptr are i32. Printing and allocation are imported from "rt".
#include "translate.h"

#include <map>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>

namespace bril {
namespace {

using nlohmann::json;
using reloop::Type;

constexpr int kCellBytes = 8;

template <class T>
using ByName = std::map<std::string, T>;

template <class T>
const T& find(const ByName<T>& known, const std::string& name, const std::string& what) {
  const auto found = known.find(name);
  if (found == known.end()) throw std::runtime_error("unknown " + what + " '" + name + "'");
  return found->second;
}

// Bril leaves out a list that is empty.
const json& list(const json& object, const char* key) {
  static const json kEmpty = json::array();
  return object.contains(key) ? object[key] : kEmpty;
}

struct BrilType {
  std::string name;
  Type wasm;
  std::string prefix;  // of its loads and stores
};

const BrilType& type_of(const json& typed) {
  static const ByName<BrilType> kTypes = {
      {"int", {"int", Type::I64, "i64"}},   {"float", {"float", Type::F64, "f64"}},
      {"bool", {"bool", Type::I32, "i32"}}, {"char", {"char", Type::I32, "i32"}},
      {"ptr", {"ptr", Type::I32, "i32"}},
  };
  const json& type = typed.at("type");
  return find(kTypes, type.contains("ptr") ? "ptr" : type.get<std::string>(), "type");
}

// The operations that are one WebAssembly instruction.
const std::string& instruction_for(const std::string& op) {
  // clang-format off
  static const ByName<std::string> kInstructions = {
      {"add", "i64.add"},  {"sub", "i64.sub"},  {"mul", "i64.mul"},  {"div", "i64.div_s"},
      {"fadd", "f64.add"}, {"fsub", "f64.sub"}, {"fmul", "f64.mul"}, {"fdiv", "f64.div"},
      {"eq", "i64.eq"},  {"lt", "i64.lt_s"},  {"gt", "i64.gt_s"},  {"le", "i64.le_s"},  {"ge", "i64.ge_s"},
      {"feq", "f64.eq"}, {"flt", "f64.lt"},   {"fgt", "f64.gt"},   {"fle", "f64.le"},   {"fge", "f64.ge"},
      {"ceq", "i32.eq"}, {"clt", "i32.lt_u"}, {"cgt", "i32.gt_u"}, {"cle", "i32.le_u"}, {"cge", "i32.ge_u"},
      {"not", "i32.eqz"}, {"and", "i32.and"}, {"or", "i32.or"}, {"nop", "nop"},
      {"char2int", "i64.extend_i32_u"},      {"int2char", "i32.wrap_i64"},
      {"float2bits", "i64.reinterpret_f64"}, {"bits2float", "f64.reinterpret_i64"},
  };
  // clang-format on
  return find(kInstructions, op, "operation");
}

// The one character of a string, which the JSON parser has checked to be UTF-8.
std::uint32_t code_point(const std::string& text) {
  const auto first = static_cast<unsigned char>(text.c_str()[0]);
  const std::size_t length = first < 0x80 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
  if (text.size() != length) throw std::runtime_error("'" + text + "' is not one character");
  std::uint32_t point = length == 1 ? first : first & (0x7f >> length);
  for (const char byte : text.substr(1)) point = point << 6 | (byte & 0x3f);
  return point;
}

reloop::Operand constant(const json& value) {
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_string()) return code_point(value);
  if (value.is_number_float()) return value.get<double>();
  if (value.is_number_unsigned()) return value.get<std::uint64_t>();
  return value.get<std::int64_t>();  // never through a double, which has only 53 bits
}

struct Program {
  reloop::Module module;
  ByName<reloop::Function> functions;
  ByName<reloop::Function> imports;
  bool has_memory = false;

  // A module imports only what it uses.
  reloop::Function runtime(const std::string& name, const std::vector<Type>& params,
                           const std::vector<Type>& results = {}) {
    if (!imports.contains(name)) {
      imports.emplace(name, module.add_function("rt." + name, params, results));
      module.add_import(imports.at(name), "rt", name);
    }
    return imports.at(name);
  }

  void need_memory() {
    if (!has_memory) module.add_export(module.add_memory({.min = 1}), "memory");
    has_memory = true;
  }
};

class FunctionTranslator {
 public:
  FunctionTranslator(Program& program, const json& source)
      : program_(program), source_(source), code_(program.functions.at(source.at("name"))) {}

  void translate() {
    declare_names();
    for (const json& item : list(source_, "instrs")) {
      if (item.contains("label")) {
        const reloop::Block next = blocks_.at(item["label"]);
        if (code_.is_open()) code_.jump(next);
        code_.enter(next);
      } else if (code_.is_open()) {  // nothing reaches what stands between a jump and the next label
        translate_instruction(item);
      }
    }
    if (!code_.is_open()) return;
    if (source_.contains("type")) return code_.unreachable();
    code_.ret();
  }

 private:
  struct Local {
    reloop::Variable variable;
    const BrilType* type;
  };

  void declare_names() {
    std::uint32_t position = 0;
    for (const json& arg : list(source_, "args"))
      locals_[arg.at("name")] = {code_.param(position++), &type_of(arg)};
    for (const json& item : list(source_, "instrs")) {
      if (item.contains("label")) {
        const std::string name = item["label"];
        blocks_[name] = code_.add_block(name);
      } else if (item.contains("dest") && !locals_.contains(item["dest"])) {
        const std::string name = item["dest"];
        locals_[name] = {code_.add_variable(type_of(item).wasm, name), &type_of(item)};
      }
    }
  }

  void translate_instruction(const json& item) {
    const std::string op = item.at("op");
    reloop::Operands args;
    for (const json& name : list(item, "args")) args.emplace_back(local(name).variable);
    const auto label = [&](std::size_t i) { return find(blocks_, item.at("labels").at(i), "label"); };

    if (op == "jmp") return code_.jump(label(0));
    if (op == "br") return code_.branch(args.at(0), label(0), label(1));
    if (op == "ret") return code_.ret(args);
    if (op == "print") return print(list(item, "args"));
    const reloop::Operand value = compute(op, item, args);
    if (item.contains("dest")) code_.set(local(item["dest"]).variable, value);
  }

  reloop::Operand compute(const std::string& op, const json& item, const reloop::Operands& args) {
    if (op == "const") return constant(item.at("value"));
    if (op == "id") return args.at(0);
    if (op == "call") return call(find(program_.functions, item.at("funcs").at(0), "function"), args);
    if (op == "free") return call(program_.runtime("free", {Type::I32}), args);
    if (op == "ptradd") {
      const reloop::Value cells = code_.emit("i32.wrap_i64", {args.at(1)});
      return code_.emit("i32.add", {args.at(0), code_.emit("i32.mul", {cells, kCellBytes})});
    }
    if (op == "alloc" || op == "load" || op == "store") program_.need_memory();
    if (op == "alloc") return call(program_.runtime("alloc", {Type::I64}, {Type::I32}), args);
    if (op == "load") return code_.emit(type_of(item).prefix + ".load", args);
    if (op == "store") return code_.emit(local(item.at("args").at(1)).type->prefix + ".store", args);
    return code_.emit(instruction_for(op), args);
  }

  void print(const json& names) {
    for (const json& name : names) {
      const auto& [variable, type] = local(name);
      if (type->name == "ptr") throw std::runtime_error("a pointer cannot be printed");
      call(program_.runtime("print_" + type->name, {type->wasm}), {variable});
    }
    call(program_.runtime("print_end", {}), {});
  }

  reloop::Value call(const reloop::Function& callee, reloop::Operands args) {
    args.insert(args.begin(), callee);
    return code_.emit("call", args);
  }

  [[nodiscard]] const Local& local(const json& name) const { return find(locals_, name, "variable"); }

  Program& program_;
  const json& source_;
  reloop::Function code_;
  ByName<Local> locals_;
  ByName<reloop::Block> blocks_;
};

}  // namespace

reloop::Module translate(std::istream& input) {
  const json document = json::parse(input);
  Program program;
  for (const json& function : document.at("functions")) {
    std::vector<Type> params, results;
    for (const json& arg : list(function, "args")) params.push_back(type_of(arg).wasm);
    if (function.contains("type")) results.push_back(type_of(function).wasm);
    const std::string name = function.at("name");
    program.functions.emplace(name, program.module.add_function(name, params, results));
  }
  program.module.add_export(find(program.functions, "main", "function"), "main");
  for (const json& function : document["functions"]) {
    try {
      FunctionTranslator(program, function).translate();
    } catch (const std::exception& error) {
      throw std::runtime_error("function '" + function["name"].get<std::string>() + "': " + error.what());
    }
  }
  return std::move(program.module);
}

}  // namespace bril
