// Misuse of the builder, and its reach. tests/compat/ has the modules that are run.
#include "reloop/builder.h"

#include <doctest/doctest.h>

#include <cmath>

#include "ir/typing.h"
#include "wasm/read/reader.h"

namespace reloop {
namespace {

struct Building {
  Module module;
  Function other = module.add_function("other", {Type::I32}, {Type::I32, Type::F64});
  Function fn = module.add_function("f", {Type::I32, Type::F64});
  Variable number = fn.param(0);
  Variable real = fn.param(1);
  Block body = fn.add_block("body");

  Building() {
    other.unreachable();
    fn.jump(body);
    fn.enter(body);
  }

  // Ends the function first, if it can still be ended.
  Result<Compiled> finish(const CompileOptions& options = {}) {
    if (fn.is_open()) fn.ret();
    return module.compile(options);
  }

  void check_cause(const std::string& part) {
    const Error error = finish().error();
    CHECK_MESSAGE(error.cause.find(part) != std::string::npos, error.message());
  }

  void check_mistake(const std::string& part, const std::string& block = "body") {
    check_cause(part);
    CHECK(finish().error().function == "f");
    CHECK(finish().error().block == block);
  }
};

// The immediates and entities that suit an instruction of the opcode table.
struct Immediates {
  std::string text;
  Operands entities;
};

struct EveryInstruction : Building {
  Entity memory = module.add_memory({.min = 1});
  Entity global = module.add_global("global", Type::I64, Mutability::Mutable);
  Entity table = module.add_table("table", Type::FuncRef, {});
  Entity tag = module.add_tag("tag");
  Entity data = module.add_data("bytes");
  Entity elements = module.add_elements({fn});

  [[nodiscard]] Immediates immediates(ir::Immediate kind) const {
    using ir::Immediate;
    switch (kind) {
      case Immediate::I32:
      case Immediate::I64:
      case Immediate::F32:
      case Immediate::F64:
      case Immediate::Lane: return {"1"};
      case Immediate::V128: return {"i64x2 1 2"};
      case Immediate::Shuffle: return {"0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 31"};
      case Immediate::MemArg: return {"offset=16"};
      case Immediate::MemArgLane: return {"offset=16 1"};
      case Immediate::Function: return {"", {fn}};
      case Immediate::Indirect: return {"(param i64)", {table}};
      case Immediate::Tag: return {"", {tag}};
      case Immediate::Global: return {"", {global}};
      case Immediate::Table: return {"", {table}};
      case Immediate::TwoTables: return {"", {table, table}};
      case Immediate::ElementTable: return {"", {table, elements}};
      case Immediate::Element: return {"", {elements}};
      case Immediate::DataMemory:
      case Immediate::Data: return {"", {data}};
      case Immediate::RefType: return {"extern"};
      case Immediate::SelectType: return {"(result f32)"};
      default: return {};
    }
  }

  // 0 serves as an operand of any type.
  Operands arguments(ir::Op op) {
    using ir::Op;
    switch (op) {
      case Op::RefIsNull: return {fn.emit("ref.func", {fn})};
      case Op::GlobalSet:
      case Op::TableGet: return {0};
      case Op::Call:
      case Op::ReturnCall:
      case Op::CallIndirect:
      case Op::ReturnCallIndirect:
      case Op::TableSet:
      case Op::TableGrow: return {0, 0};
      case Op::ThrowRef: return {0};
      case Op::Select:
      case Op::SelectTyped:
      case Op::TableFill: return {0, 0, 0};
      default: return Operands(info(op).arity, 0);
    }
  }
};

TEST_CASE("builder: every instruction of the opcode table gives a valid module") {
  for (const ir::OpInfo& row : ir::all_ops()) {
    if (row.prefix == 0xff || row.is_structural || row.feature == ir::Feature::Gc)
      continue;  // Those have their own tests.
    CAPTURE(std::string(row.name));
    EveryInstruction building;
    auto [text, operands] = building.immediates(row.immediate);
    for (const Operand& argument : building.arguments(static_cast<ir::Op>(&row - ir::kOpTable.data())))
      operands.push_back(argument);
    building.fn.emit(std::string(row.name) + " " + text, operands);
    const Result<Compiled> compiled = building.finish({.level = 0, .jobs = 1});
    REQUIRE_MESSAGE(static_cast<bool>(compiled), compiled.error().message());
    std::vector<std::string> warnings;
    CHECK_NOTHROW(wasm::read_module(compiled->bytes, {.jobs = 1}, warnings));
  }
}

TEST_CASE_FIXTURE(Building, "builder: a mistake in a handler names its block") {
  const Entity tag = module.add_tag("failure", {Type::F64});
  const Block handler = fn.add_block("handler");
  fn.add_param(handler, Type::I32);
  SUBCASE("type") {
    fn.set_handlers({{handler, tag}});
    check_mistake("the handler 'handler' needs i32, not f64");
  }
  SUBCASE("count") {
    fn.set_handlers({{handler}});
    check_mistake("has 1 parameters, and is given 0");
  }
  SUBCASE("tag") {
    fn.set_handlers({{handler, other}});
    check_mistake("a handler needs a tag, not a function");
  }
  SUBCASE("order") {
    fn.set_handlers({{handler, {}, {1}}, {handler, {}, {2}}});
    check_mistake("a handler follows one without a tag");
  }
  SUBCASE("a result of the call that threw") {
    fn.set_handlers({{handler, {}, {number}}});
    const Value result = fn.emit("call", {other, 1});
    fn.ret();
    fn.enter(handler);
    fn.set(number, result);
    check_mistake("is used where its call may have thrown", "handler");
  }
}

TEST_CASE("builder: a number takes the type of its place") {
  Module module;
  Function fn =
      module.add_function("f", {}, {Type::I32, Type::I32, Type::I64, Type::F32, Type::F64, Type::ExternRef});
  module.add_export(fn, "f");
  fn.ret({INT32_MIN, UINT32_MAX, 0x7fff'ffff'ffff'fffe, 0.5, -3, 0});
  const std::string text = module.compile({.level = 0, .format = Format::Text})->bytes;
  for (const char* constant : {"i32.const -2147483648", "i32.const -1", "i64.const 9223372036854775806",
                               "f32.const 0.5", "f64.const -3", "ref.null extern"}) {
    CHECK_MESSAGE(text.find(constant) != std::string::npos, text);
  }
}

TEST_CASE_FIXTURE(Building, "builder: a wrong instruction or operand is named with its place") {
  SUBCASE("a misspelling") {
    fn.emit("i32.mult", {number, 2});
    check_mistake("i32.mult");
    CHECK(finish().error().suggestion == "i32.mul");
  }
  SUBCASE("no name") { fn.emit(" "), check_mistake("empty"); }
  SUBCASE("control flow") { fn.emit("br 0"), check_mistake("br"); }
  SUBCASE("a stray word") { fn.emit("i32.eqz x", {number}), check_mistake("'x'"); }
  SUBCASE("a type") { fn.emit("i32.add", {number, real}), check_mistake("i32.add needs i32, not f64"); }
  SUBCASE("a count") { fn.emit("i32.add", {number}), check_mistake("i32.add needs 2 operands, not 1"); }
  SUBCASE("a large number") { fn.emit("i32.eqz", {1LL << 32}), check_mistake("needs i32, not 4294967296"); }
  SUBCASE("a huge number") { fn.emit("i32.eqz", {UINT64_MAX}), check_mistake("not 18446744073709551615"); }
  SUBCASE("a fraction") {
    fn.emit("i64.eqz", {0.5}), check_mistake("needs i64, not a floating-point number");
  }
  SUBCASE("select") { fn.emit("select", {number, real, 1}), check_mistake("select needs i32, not f64"); }
  SUBCASE("no reference") { fn.emit("ref.is_null", {number}), check_mistake("needs a reference, not i32"); }
  SUBCASE("no memory") { fn.emit("i32.load", {0}), check_mistake("memory"); }
  SUBCASE("no callee") { fn.emit("call", {number}), check_mistake("call needs a function, not a variable"); }
  SUBCASE("a wrong entity") {
    fn.emit("global.get", {other}), check_mistake("needs a global, not a function");
  }
  SUBCASE("a stray entity") { fn.emit("i32.eqz", {other}), check_mistake("needs a value, not an entity"); }
  SUBCASE("no result") { fn.set(number, fn.emit("nop")), check_mistake("an empty handle"); }
  SUBCASE("a third result") { fn.result(fn.emit("call", {other, 1}), 2), check_mistake("no result 2"); }
  SUBCASE("a third parameter") { fn.param(2), check_mistake("no parameter 2"); }
  SUBCASE("an assignment") {
    fn.set(fn.add_variable(Type::I64, "n"), real), check_mistake("'n': the assignment needs i64");
  }
  SUBCASE("an unknown type") { fn.add_variable(static_cast<Type>(77)), check_mistake("unknown type 77"); }
}

TEST_CASE_FIXTURE(Building, "builder: a handle from elsewhere is refused") {
  SUBCASE("a variable") { fn.get(other.param(0)), check_mistake("a variable of another function"); }
  SUBCASE("a block") { fn.jump(other.add_block()), check_mistake("a block of another function"); }
  SUBCASE("none") { fn.enter(Block{}), check_mistake("enter needs a block, not an empty handle"); }
  SUBCASE("a function") {
    const Building elsewhere;
    fn.emit("call", {elsewhere.other, 1});
    check_mistake("an entity of another module");
  }
}

TEST_CASE_FIXTURE(Building, "builder: wrong control flow is named with its place") {
  const Block next = fn.add_block("next");
  const Value param = fn.add_param(next, Type::I32);
  SUBCASE("an open block") { check_mistake("left open", "next"); }
  fn.enter(next), fn.ret(), fn.enter(body);
  SUBCASE("two terminators") { fn.ret(), fn.unreachable(), check_mistake("has its terminator already"); }
  SUBCASE("code after a tail call") {
    fn.emit("return_call", {fn, 1, 2}), fn.emit("nop"), check_mistake("terminator already");
  }
  SUBCASE("a tail call's results") { fn.emit("return_call", {other, 1}), check_mistake("tail call returns"); }
  SUBCASE("no argument") { fn.jump(next), check_mistake("the edge to 'next' needs 1 argument, not 0"); }
  SUBCASE("a wrong argument") {
    fn.jump({next, {real}}), check_mistake("the edge to 'next' needs i32, not f64");
  }
  SUBCASE("a late parameter") { fn.add_param(body, Type::I32), check_mistake("after an edge"); }
  SUBCASE("a weight") { fn.jump({body, {}, NAN}), check_mistake("weight"); }
  SUBCASE("a condition") { fn.branch(real, body, body), check_mistake("branch needs i32, not f64"); }
  SUBCASE("a case twice") {
    fn.switch_on(number, {{-1, body}, {UINT32_MAX, body}}, body), check_mistake("two cases");
  }
  SUBCASE("a wide case") {
    fn.switch_on(number, {{1LL << 40, body}}, body), check_mistake("a case needs i32");
  }
  SUBCASE("a result") { fn.ret({1}), check_mistake("ret needs 0 results, not 1"); }
  SUBCASE("a value that may not exist") { fn.jump({next, {param}}), check_mistake("does not dominate"); }
}

TEST_CASE_FIXTURE(Building, "builder: wrong declarations and options are errors") {
  SUBCASE("an import with code") {
    module.add_import(fn, "env", "f"), check_mistake("cannot have code", "entry");
  }
  SUBCASE("an export twice") {
    module.add_export(fn, "x"), module.add_export(other, "x"), check_cause("two exports");
  }
  SUBCASE("an exported segment") {
    module.add_export(module.add_data(""), "x"), check_cause("not a data segment");
  }
  SUBCASE("data in a table") {
    module.place(module.add_data(""), module.add_table("t", Type::FuncRef, {}), 0);
    check_cause("needs a memory, not a table");
  }
  SUBCASE("a start with parameters") { module.set_start(fn), check_cause("start function"); }
  SUBCASE("an initial value") {
    module.add_global("g", Type::I32, Mutability::Constant, number), check_cause("global 'g'");
  }
  SUBCASE("a pass") {
    CHECK(finish({.passes = {{"polish"}}}).error().message().find("polish") != std::string::npos);
  }
  SUBCASE("a level") { CHECK(finish({.level = 3}).error().message().find("level") != std::string::npos); }
}

TEST_CASE_FIXTURE(Building, "builder: the first mistake is the one reported") {
  fn.param(9);
  module.add_function("later").emit("i32.add");
  check_mistake("no parameter 9");
}

TEST_CASE_FIXTURE(Building, "builder: a module can be compiled again, extended and moved") {
  module.add_export(fn, "f");
  const std::string first = finish()->bytes;
  CHECK(finish()->bytes == first);
  Module moved = std::move(module);
  moved.add_export(other, "other");
  CHECK(moved.compile()->bytes.size() > first.size());
  CHECK(module.compile()->bytes == std::string("\0asm\1\0\0\0", 8));  // NOLINT(bugprone-use-after-move)
}

TEST_CASE_FIXTURE(Building, "builder: a module that is used up gives the same bytes, or the same mistake") {
  const Result<Compiled> copied = finish({.level = 0});
  REQUIRE(copied);
  CHECK(std::move(module).compile({.level = 0})->bytes == copied->bytes);

  Module open;
  open.add_function("f");
  CHECK(std::move(open).compile().error().function == "f");
}

TEST_CASE_FIXTURE(Building, "builder: an instruction that is spelled again may name another memory") {
  module.add_memory({.min = 1});
  const Entity second = module.add_memory({.min = 1, .is_64 = true});
  fn.emit("i32.load", {number});
  fn.emit("i32.load", {second, fn.emit("i64.const 8")});
  fn.emit("i32.load", {number});
  CHECK(finish());
}

TEST_CASE_FIXTURE(Building, "builder: there are three ways to keep a call") {
  module.add_export(fn, "f");
  fn.emit("call", {other, 1});
  const auto has_call = [&](CompileOptions options) {
    options.format = Format::Text;
    return finish(options)->bytes.find("call $other") != std::string::npos;
  };
  CHECK(!has_call({}));
  CHECK(has_call({.skip_passes = {"inline"}}));
  CHECK(has_call({.no_inline = {"x", "o*r"}}));
  CHECK(!has_call({.no_inline = {"o"}}));
  module.forbid_inlining(other);
  CHECK(has_call({}));
}

TEST_CASE_FIXTURE(Building, "builder: the engine's options decide how an irreducible loop is entered") {
  const Block left = fn.add_block(), right = fn.add_block();
  fn.branch(number, left, right);
  fn.enter(left), fn.emit("call", {other, 1}), fn.jump(right);
  fn.enter(right), fn.emit("call", {other, 2}), fn.jump(left);
  const auto stats = [&](Irreducible way) {
    return finish({.level = 0, .engine = {{.irreducible = way}}})->stats;
  };
  CHECK(stats(Irreducible::Dispatch).dispatchers == 1);
  CHECK(stats(Irreducible::Split).dispatchers == 0);
  CHECK(stats(Irreducible::Split).copied_blocks == 1);
}

}  // namespace
}  // namespace reloop
