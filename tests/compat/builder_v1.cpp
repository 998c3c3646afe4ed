// A client of version 0.1's reloop/builder.h. Later releases must compile it unchanged, and its module must
// pass tests/cli/compat.test.mjs.
#include <reloop/builder.h>

#include <iostream>

using reloop::Type;

reloop::Function add_divmod(reloop::Module& module) {
  reloop::Function f = module.add_function("divmod", {Type::I32, Type::I32}, {Type::I32, Type::I32});
  f.ret({f.emit("i32.div_u", {f.param(0), f.param(1)}), f.emit("i32.rem_u", {f.param(0), f.param(1)})});
  return f;
}

// Logs the decimal digits of a number, the lowest first.
reloop::Function add_digits(reloop::Module& module, reloop::Entity table, reloop::Entity log) {
  reloop::Function f = module.add_function("digits", {Type::I32});
  const reloop::Block loop = f.add_block("loop"), done = f.add_block();
  const reloop::Value rest = f.add_param(loop, Type::I32);
  f.jump({loop, {f.param(0)}});
  f.enter(loop);
  const reloop::Value tens = f.emit("call_indirect (param i32 i32) (result i32 i32)", {table, rest, 10, 1});
  f.emit("call", {log, f.result(tens, 1)});
  f.branch(tens, {loop, {tens}, 9}, done);
  f.enter(done);
  if (f.is_open()) f.ret();
  return f;
}

reloop::Function add_pick(reloop::Module& module, reloop::Entity base) {
  reloop::Function f = module.add_function("pick", {Type::I64}, {Type::F64});
  const reloop::Block load = f.add_block("load"), join = f.add_block("join"), trap = f.add_block("trap");
  const reloop::Value picked = f.add_param(join, Type::F64);
  const reloop::Variable scale = f.add_variable(Type::F64, "scale");
  f.set(scale, 2);
  const reloop::Value before = f.get(scale);
  f.set(scale, 100);
  f.switch_on(f.param(0), {{-1, {join, {0.25}}}, {INT64_MAX, load}, {7, {join, {scale}}}}, trap);
  f.enter(load);
  const reloop::Value byte = f.emit("i32.load8_u offset=1", {f.emit("global.get", {base})});
  f.jump({join, {f.emit("f64.convert_i32_u", {byte})}});
  f.enter(trap);
  f.unreachable();
  f.enter(join);
  f.ret({f.emit("f64.mul", {picked, before})});
  return f;
}

int main() {
  reloop::Module module;
  const reloop::Function log = module.add_function("log", {Type::I32});
  module.add_import(log, "env", "log");
  const reloop::Entity memory = module.add_memory({.min = 1, .max = 2}, reloop::Sharing::Unshared);
  const reloop::Entity base = module.add_global("base", Type::I32, reloop::Mutability::Mutable, 4);
  const reloop::Entity table = module.add_table("methods", Type::FuncRef, {.min = 2});
  module.place(module.add_data("hi"), memory, 16);
  module.place(module.add_elements({add_divmod(module)}), table, 1);

  reloop::Function start = module.add_function("start");
  start.emit("global.set", {base, start.emit("i32.mul", {start.emit("global.get", {base}), 4})});
  start.ret();
  module.set_start(start);
  module.add_export(add_digits(module, table, log), "digits");
  module.add_export(add_pick(module, base), "pick");
  module.add_export(memory, "memory");

  const reloop::Result<reloop::Compiled> compiled = module.compile({.level = 2,
                                                                    .passes = std::nullopt,
                                                                    .engine = reloop::EngineOptions{},
                                                                    .jobs = 1,
                                                                    .format = reloop::Format::Binary,
                                                                    .remarks = true});
  if (!compiled) std::cerr << compiled.error().message() << '\n';
  for (const reloop::Remark& remark : compiled->remarks)
    std::cerr << remark.pass << ": " << remark.text << '\n';
  std::cout << compiled->bytes;
  return compiled && compiled->stats.blocks > 0 ? 0 : 1;
}
