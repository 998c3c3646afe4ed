// Builds Euclid's algorithm and writes it as WebAssembly:  build_gcd > gcd.wasm
#include <reloop/builder.h>

#include <iostream>

int main() {
  using reloop::Type;
  reloop::Module module;
  reloop::Function gcd = module.add_function("gcd", {Type::I32, Type::I32}, {Type::I32});
  module.add_export(gcd, "gcd");

  const reloop::Variable a = gcd.param(0), b = gcd.param(1);
  const reloop::Block test = gcd.add_block("test"), step = gcd.add_block("step"),
                      done = gcd.add_block("done");
  gcd.jump(test);

  gcd.enter(test);
  gcd.branch(b, step, done);

  gcd.enter(step);
  const reloop::Value rest = gcd.emit("i32.rem_u", {a, b});
  gcd.set(a, b);
  gcd.set(b, rest);
  gcd.jump(test);

  gcd.enter(done);
  gcd.ret({a});

  const auto compiled = module.compile();
  if (!compiled) {
    std::cerr << "error: " << compiled.error().message() << '\n';
    return 1;
  }
  std::cout << compiled->bytes;
}
