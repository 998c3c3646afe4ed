/* Writes a module whose function `count` calls the host until that throws, and returns how many calls came
 * back plus the exception's value. Any other exception goes on, after a call of `env.close`. */
#include <reloop/reloop.h>
#include <stdio.h>

static reloop_ref import_function(reloop_module* module, const char* name) {
  const reloop_ref function = reloop_function_ref(reloop_add_function(module, name, NULL, 0, NULL, 0));
  reloop_add_import(module, function, "env", name);
  return function;
}

static void add_count(reloop_module* module) {
  const reloop_type i32 = RELOOP_I32;
  const reloop_ref next = import_function(module, "next");
  const reloop_ref close = import_function(module, "close");
  const reloop_ref end = reloop_add_tag(module, "end", &i32, 1);
  reloop_add_export(module, end, "end");
  reloop_function* fn = reloop_add_function(module, "count", NULL, 0, &i32, 1);
  reloop_add_export(module, reloop_function_ref(fn), "count");

  const reloop_ref calls = reloop_add_variable(fn, RELOOP_I32, "calls");
  const reloop_ref turn = reloop_add_block(fn, "turn");
  const reloop_ref done = reloop_add_block(fn, "done");
  const reloop_ref value = reloop_add_param(fn, done, RELOOP_I32);
  const reloop_ref clean_up = reloop_add_block(fn, "clean_up");
  const reloop_ref exception = reloop_add_param(fn, clean_up, RELOOP_EXNREF);
  reloop_jump(fn, reloop_edge_to(turn));

  reloop_enter(fn, turn);
  const reloop_catch handlers[] = {{.edge = {.to = done}, .has_tag = true, .tag = end},
                                   {.edge = {.to = clean_up}, .ref = true}};
  reloop_set_handlers(fn, handlers, 2);
  reloop_emit(fn, "call", &next, 1);
  reloop_set(fn, calls, reloop_emit(fn, "i32.add", (reloop_ref[]){calls, reloop_int(1)}, 2));
  reloop_jump(fn, reloop_edge_to(turn));

  reloop_enter(fn, done);
  const reloop_ref sum = reloop_emit(fn, "i32.add", (reloop_ref[]){calls, value}, 2);
  reloop_ret(fn, &sum, 1);

  reloop_enter(fn, clean_up);
  reloop_emit(fn, "call", &close, 1);
  reloop_emit(fn, "throw_ref", &exception, 1);
}

int main(void) {
  reloop_module* module = reloop_module_create();
  add_count(module);
  reloop_compiled compiled;
  const char* error = reloop_module_compile(module, NULL, &compiled);
  const int status = error != NULL;
  if (error != NULL) {
    fprintf(stderr, "%s\n", error);
  } else {
    fwrite(compiled.bytes, 1, compiled.size, stdout);
  }
  reloop_module_destroy(module);
  return status;
}
