/* Builds Euclid's algorithm with block parameters and writes it as WebAssembly:  build_gcd_c > gcd.wasm */
#include <reloop/reloop.h>
#include <stdio.h>

int main(void) {
  const reloop_type i32s[] = {RELOOP_I32, RELOOP_I32};
  reloop_module* module = reloop_module_create();
  reloop_function* gcd = reloop_add_function(module, "gcd", i32s, 2, i32s, 1);
  reloop_add_export(module, reloop_function_ref(gcd), "gcd");

  const reloop_ref test = reloop_add_block(gcd, "test");
  const reloop_ref a = reloop_add_param(gcd, test, RELOOP_I32);
  const reloop_ref b = reloop_add_param(gcd, test, RELOOP_I32);
  const reloop_ref step = reloop_add_block(gcd, "step");
  const reloop_ref done = reloop_add_block(gcd, "done");
  const reloop_ref first[] = {reloop_param(gcd, 0), reloop_param(gcd, 1)};
  reloop_jump(gcd, (reloop_edge){.to = test, .args = first, .arg_count = 2, .weight = 1});

  reloop_enter(gcd, test);
  reloop_branch(gcd, b, reloop_edge_to(step), reloop_edge_to(done));

  reloop_enter(gcd, step);
  const reloop_ref next[] = {b, reloop_emit(gcd, "i32.rem_u", (reloop_ref[]){a, b}, 2)};
  reloop_jump(gcd, (reloop_edge){.to = test, .args = next, .arg_count = 2, .weight = 1});

  reloop_enter(gcd, done);
  reloop_ret(gcd, &a, 1);

  reloop_compiled compiled;
  const char* error = reloop_module_compile(module, NULL, &compiled);
  const int status = error ? 1 : 0;
  if (error) {
    fprintf(stderr, "error: %s\n", error);
  } else {
    fwrite(compiled.bytes, 1, compiled.size, stdout);
  }
  reloop_module_destroy(module);
  return status;
}
