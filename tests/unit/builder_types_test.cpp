// The builder's and the C interface's structs, arrays, typed references and memories.
#include <doctest/doctest.h>

#include <string>

#include "reloop/builder.h"
#include "reloop/reloop.h"

namespace reloop {
namespace {

struct WithTypes {
  Module module;
  Type point = module.add_struct("point");
  Type row = module.add_array("row", Type::I16, Mutability::Mutable);

  WithTypes() { module.add_field(point, "x", Type::F64, Mutability::Mutable); }

  void check_text_has(std::initializer_list<const char*> parts) const {
    const Result<Compiled> compiled = module.compile({.level = 0, .format = Format::Text});
    REQUIRE_MESSAGE(static_cast<bool>(compiled), compiled.error().message());
    for (const char* part : parts)
      CHECK_MESSAGE(compiled->bytes.find(part) != std::string::npos, compiled->bytes);
  }

  void check_refused(const char* cause) const {
    const Result<Compiled> compiled = module.compile();
    REQUIRE_FALSE(static_cast<bool>(compiled));
    CHECK_MESSAGE(compiled.error().cause.find(cause) != std::string::npos, compiled.error().cause);
  }
};

TEST_CASE_FIXTURE(WithTypes, "builder: instructions take types, fields, segments and memories") {
  const Entity near = module.add_memory({.min = 1});
  const Entity far = module.add_memory({.min = 1, .is_64 = true});
  const Entity bytes = module.add_data("abcd");
  module.place(module.add_data("e"), far, 1);
  Function fn = module.add_function("f", {Type::AnyRef}, {Type::EqRef});
  const Value fixed = fn.emit("array.new_fixed", {row, 1, 2, 3});
  fn.emit("array.copy", {row, row, fixed, 0, fn.emit("array.new_data", {row, bytes, 0, 2}), 0, 2});
  const Value cast = fn.emit("ref.cast", {nullable(point), fn.param(0)});
  fn.emit("struct.set x", {point, cast, fn.emit("f64.load offset=8", {far, 0})});
  fn.emit("memory.copy", {near, far, 0, 0, 1});
  fn.ret({fn.emit("select",
                  {fixed, fn.emit("ref.as_non_null", {cast}), fn.emit("ref.test", {row, fn.param(0)})})});
  check_text_has({"array.new_fixed $row 3", "array.copy $row $row", "ref.cast (ref null $point)",
                  "struct.set $point $x", "f64.load 1 offset=8", "memory.copy 0 1",
                  "select (result (ref eq))", "(memory 1) (i64.const 1)"});
}

TEST_CASE_FIXTURE(WithTypes, "builder: types may be declared between uses") {
  module.allow_subtypes(point);
  module.add_function("first", {point}).ret();
  const Type twin = module.add_struct("twin");
  const Type other = module.add_struct("other");
  module.add_function("unrelated", {Type::I64}).ret();
  for (const Type type : {twin, other}) {
    module.extend(type, point);
    module.add_field(type, "x", Type::F64, Mutability::Mutable);
  }
  module.group_types(twin, other);
  Function fn = module.add_function("second", {twin}, {point});
  fn.ret({fn.param(0)});
  check_text_has({"(rec", "(type $twin (sub final $point", "(type $other (sub final $point"});
}

TEST_CASE_FIXTURE(WithTypes, "builder: a mistake with types names them") {
  Function fn = module.add_function("f", {nullable(point)}, {point});
  SUBCASE("a reference that may be null") {
    fn.ret({fn.param(0)});
    check_refused("needs (ref 'point'), not (ref null 'point')");
  }
  SUBCASE("zero for what cannot be null") {
    fn.ret({0});
    check_refused("needs (ref 'point'), not 0");
  }
  SUBCASE("a field") {
    fn.emit("struct.get y", {point, fn.param(0)});
    check_refused("the type 'point' has no field 'y'");
  }
  SUBCASE("a late field") {
    module.add_field(point, "y", Type::F64);
    check_refused("comes too late for the type 'point'");
  }
  SUBCASE("a late subtype") {
    module.extend(module.add_struct("late"), point);
    check_refused("without allow_subtypes");
  }
  SUBCASE("a packed variable") {
    fn.add_variable(Type::I8);
    check_refused("only a field or an element");
  }
}

TEST_CASE("C: types are declared and used") {
  reloop_module* module = reloop_module_create();
  const reloop_type cell = reloop_add_struct(module, "cell");
  const reloop_type list = reloop_nullable(cell);
  reloop_add_field(module, cell, "tail", list, false);
  const reloop_type signature = reloop_add_signature(module, "step", &cell, 1, &list, 1);
  reloop_add_memory64(module, 1, UINT64_MAX, false);
  reloop_function* fn = reloop_add_typed_function(module, "tail", signature);
  const reloop_ref operands[] = {reloop_type_ref(cell), reloop_param(fn, 0)};
  const reloop_ref tail = reloop_emit(fn, "struct.get tail", operands, 2);
  reloop_ret(fn, &tail, 1);
  reloop_compile_options options = reloop_default_compile_options();
  options.level = 0;
  options.text = true;
  reloop_compiled compiled;
  REQUIRE(reloop_module_compile(module, &options, &compiled) == nullptr);
  for (const char* part :
       {"(field $tail (ref null $cell))", "(type $step)", "struct.get $cell $tail", "i64 1)"})
    CHECK_MESSAGE(std::string(compiled.bytes).find(part) != std::string::npos, part);
  reloop_module_destroy(module);
}

}  // namespace
}  // namespace reloop
