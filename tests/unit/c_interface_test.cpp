// What only a C client can get wrong. tests/compat/c_v1.c makes the right calls.
#include <doctest/doctest.h>

#include <string>

#include "reloop/reloop.h"

namespace {

struct CModule {
  reloop_module* module = reloop_module_create();
  reloop_function* fn = reloop_add_function(module, "f", nullptr, 0, nullptr, 0);

  ~CModule() { reloop_module_destroy(module); }

  [[nodiscard]] std::string message(const reloop_compile_options* options = nullptr) const {
    reloop_compiled compiled;
    const char* error = reloop_module_compile(module, options, &compiled);
    CHECK((compiled.size == 0) == (error != nullptr));
    return error != nullptr ? error : "";
  }
};

}  // namespace

TEST_CASE_FIXTURE(CModule, "C: a mistake is a message that names its place") {
  const std::string place = "function 'f', block 'entry': ";
  SUBCASE("a block as an operand") {
    const reloop_ref block = reloop_add_block(fn, nullptr);
    reloop_emit(fn, "i32.eqz", &block, 1);
    CHECK(message() == place + "i32.eqz needs a value, not a block");
  }
  SUBCASE("a number as a block") {
    reloop_jump(fn, reloop_edge_to(reloop_int(1)));
    CHECK(message() == place + "an edge needs a block, not an integer");
  }
  SUBCASE("no array") {
    reloop_ret(fn, nullptr, 2);
    CHECK(message() == place + "an array is NULL, but its count is 2");
  }
  SUBCASE("an unknown type") {
    reloop_add_variable(fn, static_cast<reloop_type>(77), "x");
    CHECK(reloop_add_function(module, "later", nullptr, 0, nullptr, 0) == nullptr);
    CHECK(message() == place + "unknown type 77");
  }
}

TEST_CASE_FIXTURE(CModule, "C: the options choose passes and the format") {
  reloop_unreachable(fn);
  reloop_compile_options options = reloop_default_compile_options();
  options.text = true;
  reloop_compiled compiled;
  REQUIRE(reloop_module_compile(module, &options, &compiled) == nullptr);
  CHECK(std::string(compiled.bytes).starts_with("(module"));
  const char* pass = "polish";
  options.passes = &pass;
  options.pass_count = 1;
  CHECK(message(&options).find("polish") != std::string::npos);
}

TEST_CASE_FIXTURE(CModule, "C: there are three ways to keep a call") {
  reloop_function* leaf = reloop_add_function(module, "leaf", nullptr, 0, nullptr, 0);
  reloop_ret(leaf, nullptr, 0);
  const reloop_ref callee = reloop_function_ref(leaf);
  reloop_emit(fn, "call", &callee, 1);
  reloop_unreachable(fn);
  reloop_add_export(module, reloop_function_ref(fn), "f");
  const auto has_call = [&](reloop_compile_options options) {
    options.level = 1;
    options.text = true;
    reloop_compiled compiled;
    REQUIRE(reloop_module_compile(module, &options, &compiled) == nullptr);
    return std::string(compiled.bytes).find("call $leaf") != std::string::npos;
  };
  const char* pass = "inline";
  const char* pattern = "l*";
  CHECK(!has_call({}));
  CHECK(has_call({.skip_passes = &pass, .skip_pass_count = 1}));
  CHECK(has_call({.no_inline = &pattern, .no_inline_count = 1}));
  reloop_forbid_inlining(module, callee);
  CHECK(has_call({}));
}

TEST_CASE("C: every call takes the NULL of a failed allocation") {
  reloop_function* fn = reloop_add_function(nullptr, "f", nullptr, 0, nullptr, 0);
  reloop_add_export(nullptr, reloop_function_ref(fn), "f");
  reloop_jump(fn, reloop_edge_to(reloop_add_block(fn, "block")));
  CHECK(!reloop_is_open(fn));
  reloop_compiled compiled;
  CHECK(reloop_module_compile(nullptr, nullptr, &compiled) != nullptr);
  reloop_module_destroy(nullptr);

  reloop_plan plan;
  CHECK(reloop_engine_add_block(nullptr, RELOOP_RETURN, 1) == RELOOP_NONE);
  CHECK(reloop_engine_structure(nullptr, 0, true, &plan) != nullptr);
  reloop_engine_destroy(nullptr);
}

TEST_CASE("C: an engine serves the next graph after a mistake") {
  reloop_engine* engine = reloop_engine_create(nullptr);
  reloop_plan plan;
  reloop_engine_add_block(engine, static_cast<reloop_terminator>(6), 1);
  CHECK(reloop_engine_structure(engine, 0, true, &plan) == std::string("unknown terminator 6"));
  reloop_engine_add_block(engine, RELOOP_IF, 1);
  CHECK(std::string(reloop_engine_structure(engine, 0, true, &plan)).starts_with("block '0'"));
  CHECK(plan.step_count == 0);
  CHECK(reloop_engine_add_block(engine, RELOOP_RETURN, 1) == 0);
  REQUIRE(reloop_engine_structure(engine, 0, true, &plan) == nullptr);
  CHECK(plan.steps[plan.step_count - 1].kind == RELOOP_STEP_RETURN);
  reloop_engine_destroy(engine);
}

TEST_CASE_FIXTURE(CModule, "C: a segment that does not fit gets a warning") {
  reloop_ret(fn, nullptr, 0);
  const reloop_ref memory = reloop_add_memory(module, 1, 1, false);
  reloop_compiled compiled;
  reloop_place(module, reloop_add_data(module, "fits", 4), memory, reloop_int(0));
  REQUIRE(reloop_module_compile(module, nullptr, &compiled) == nullptr);
  CHECK(compiled.warning_count == 0);
  reloop_place(module, reloop_add_data(module, "hello", 5), memory, reloop_int(65534));
  REQUIRE(reloop_module_compile(module, nullptr, &compiled) == nullptr);
  REQUIRE(compiled.warning_count == 1);
  CHECK(std::string(compiled.warnings[0]).starts_with("data segment 1 does not fit"));
}
