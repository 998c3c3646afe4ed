// Builds a program with lists, closures and exceptions, whose objects the engine collects:  build_lists >
// lists.wasm
//
//   nth_scaled(n, factor, index) = try nth(map(x => x * factor, range(n)), index) catch too_short(missing) =>
//   -missing
#include <reloop/builder.h>

#include <iostream>

namespace {

using reloop::Block;
using reloop::Function;
using reloop::Type;
using reloop::Value;
using reloop::Variable;

// A closure is a struct with its code, which gets the closure itself. A subtype adds what that code has
// captured.
struct Types {
  Type cell, list, closure, code, scaler;

  explicit Types(reloop::Module& module)
      : cell(module.add_struct("cell")),
        list(nullable(cell)),
        closure(module.add_struct("closure")),
        code(module.add_signature("code", {closure, Type::I32}, {Type::I32})),
        scaler(module.add_struct("scaler")) {
    module.add_field(cell, "head", Type::I32);
    module.add_field(cell, "tail", list);
    module.add_field(closure, "code", code);
    module.extend(scaler, closure);
    module.add_field(scaler, "code", code);
    module.add_field(scaler, "factor", Type::I32);
  }
};

// The list 1, 2, ..., n.
Function add_range(reloop::Module& module, const Types& types) {
  Function fn = module.add_function("range", {Type::I32}, {types.list});
  const Variable n = fn.param(0), items = fn.add_variable(types.list, "items");
  const Block test = fn.add_block("test"), prepend = fn.add_block("prepend"), done = fn.add_block("done");
  fn.jump(test);

  fn.enter(test);
  fn.branch(fn.emit("i32.gt_s", {n, 0}), prepend, done);

  fn.enter(prepend);
  fn.set(items, fn.emit("struct.new", {types.cell, n, items}));
  fn.set(n, fn.emit("i32.sub", {n, 1}));
  fn.jump(test);

  fn.enter(done);
  fn.ret({items});
  return fn;
}

Function add_map(reloop::Module& module, const Types& types) {
  Function fn = module.add_function("map", {types.closure, types.list}, {types.list});
  const Variable f = fn.param(0), items = fn.param(1);
  const Block empty = fn.add_block("empty"), more = fn.add_block("more");
  fn.branch(fn.emit("ref.is_null", {items}), empty, more);

  fn.enter(empty);
  fn.ret({items});

  fn.enter(more);
  const Value head = fn.emit("struct.get head", {types.cell, items});
  const Value mapped =
      fn.emit("call_ref", {types.code, f, head, fn.emit("struct.get code", {types.closure, f})});
  const Value rest = fn.emit("call", {fn, f, fn.emit("struct.get tail", {types.cell, items})});
  fn.ret({fn.emit("struct.new", {types.cell, mapped, rest})});
  return fn;
}

// Throws how many items are missing.
Function add_nth(reloop::Module& module, const Types& types, reloop::Entity too_short) {
  Function fn = module.add_function("nth", {types.list, Type::I32}, {Type::I32});
  const Variable items = fn.param(0), index = fn.param(1);
  const Block empty = fn.add_block("empty"), more = fn.add_block("more"), found = fn.add_block("found"),
              onward = fn.add_block("onward");
  fn.branch(fn.emit("ref.is_null", {items}), empty, more);

  fn.enter(empty);
  fn.emit("throw", {too_short, fn.emit("i32.add", {index, 1})});

  fn.enter(more);
  fn.branch(index, onward, found);

  fn.enter(found);
  fn.ret({fn.emit("struct.get head", {types.cell, items})});

  fn.enter(onward);
  const Value tail = fn.emit("struct.get tail", {types.cell, items});
  fn.emit("return_call", {fn, tail, fn.emit("i32.sub", {index, 1})});
  return fn;
}

// The code of x => x * factor.
Function add_scale(reloop::Module& module, const Types& types) {
  Function fn = module.add_typed_function("scale", types.code);
  const Value self = fn.emit("ref.cast", {types.scaler, fn.param(0)});
  fn.ret({fn.emit("i32.mul", {fn.param(1), fn.emit("struct.get factor", {types.scaler, self})})});
  return fn;
}

}  // namespace

int main() {
  reloop::Module module;
  const Types types(module);
  const reloop::Entity too_short = module.add_tag("too_short", {Type::I32});
  const Function range = add_range(module, types), map = add_map(module, types),
                 nth = add_nth(module, types, too_short), scale = add_scale(module, types);

  Function fn = module.add_function("nth_scaled", {Type::I32, Type::I32, Type::I32}, {Type::I32});
  module.add_export(fn, "nth_scaled");
  const Block failed = fn.add_block("failed");
  const Value missing = fn.add_param(failed, Type::I32);
  const Value closure = fn.emit("struct.new", {types.scaler, fn.emit("ref.func", {scale}), fn.param(1)});
  const Value scaled = fn.emit("call", {map, closure, fn.emit("call", {range, fn.param(0)})});
  fn.set_handlers({{.to = failed, .tag = too_short}});
  fn.ret({fn.emit("call", {nth, scaled, fn.param(2)})});

  fn.enter(failed);
  fn.ret({fn.emit("i32.sub", {0, missing})});

  const auto compiled = module.compile();
  if (!compiled) {
    std::cerr << "error: " << compiled.error().message() << '\n';
    return 1;
  }
  std::cout << compiled->bytes;
}
