/* A client of version 0.1's reloop/reloop.h. Later releases must compile it unchanged, and its module must
 * pass tests/cli/compat.test.mjs. */
#include <reloop/reloop.h>
#include <stdio.h>

static const reloop_type kI32s[] = {RELOOP_I32, RELOOP_I32};

/* A block that switches between itself and a return: the plan has one table, with two depths. */
static bool engine_works(void) {
  reloop_engine_options options = reloop_default_engine_options();
  options.irreducible = RELOOP_IRREDUCIBLE_DISPATCH;
  reloop_engine* engine = reloop_engine_create(&options);
  const uint32_t exit = reloop_engine_add_block(engine, RELOOP_RETURN, 8);
  const uint32_t loop = reloop_engine_add_block(engine, RELOOP_SWITCH, 8);
  reloop_engine_add_edge(engine, loop, loop, false, 9);
  reloop_engine_add_edge(engine, loop, exit, false, 1);
  reloop_plan plan;
  bool works = reloop_engine_structure(engine, loop, true, &plan) == NULL && plan.dispatchers == 0;
  int tables = 0;
  for (size_t i = 0; i < plan.step_count; ++i) {
    const reloop_step* step = &plan.steps[i];
    if (step->kind != RELOOP_STEP_BR_TABLE) continue;
    works = works && step->id == loop && step->depth_count == 2 && step->depths[0] != step->depths[1];
    ++tables;
  }
  reloop_engine_destroy(engine);
  return works && tables == 1;
}

static reloop_ref add_divmod(reloop_module* module) {
  reloop_function* f = reloop_add_function(module, "divmod", kI32s, 2, kI32s, 2);
  const reloop_ref params[] = {reloop_param(f, 0), reloop_param(f, 1)};
  reloop_ret(
      f, (reloop_ref[]){reloop_emit(f, "i32.div_u", params, 2), reloop_emit(f, "i32.rem_u", params, 2)}, 2);
  return reloop_function_ref(f);
}

static reloop_ref add_digits(reloop_module* module, reloop_ref table, reloop_ref log) {
  reloop_function* f = reloop_add_function(module, "digits", kI32s, 1, NULL, 0);
  const reloop_ref loop = reloop_add_block(f, "loop"), done = reloop_add_block(f, NULL);
  const reloop_ref rest = reloop_add_param(f, loop, RELOOP_I32), number = reloop_param(f, 0);
  reloop_jump(f, (reloop_edge){loop, &number, 1, 1});
  reloop_enter(f, loop);
  const reloop_ref tens = reloop_emit(f, "call_indirect (param i32 i32) (result i32 i32)",
                                      (reloop_ref[]){table, rest, reloop_int(10), reloop_int(1)}, 4);
  reloop_emit(f, "call", (reloop_ref[]){log, reloop_result(f, tens, 1)}, 2);
  reloop_branch(f, tens, (reloop_edge){loop, &tens, 1, 9}, reloop_edge_to(done));
  reloop_enter(f, done);
  if (reloop_is_open(f)) reloop_ret(f, NULL, 0);
  return reloop_function_ref(f);
}

static reloop_ref add_pick(reloop_module* module, reloop_ref base) {
  reloop_function* f =
      reloop_add_function(module, "pick", (reloop_type[]){RELOOP_I64}, 1, (reloop_type[]){RELOOP_F64}, 1);
  const reloop_ref load = reloop_add_block(f, "load"), join = reloop_add_block(f, "join");
  const reloop_ref trap = reloop_add_block(f, "trap"), picked = reloop_add_param(f, join, RELOOP_F64);
  const reloop_ref scale = reloop_add_variable(f, RELOOP_F64, "scale"), quarter = reloop_float(0.25);
  reloop_set(f, scale, reloop_int(2));
  const reloop_ref before = reloop_get(f, scale);
  reloop_set(f, scale, reloop_int(100));
  const reloop_case cases[] = {
      {-1, {join, &quarter, 1, 1}}, {INT64_MAX, reloop_edge_to(load)}, {7, {join, &scale, 1, 1}}};
  reloop_switch_on(f, reloop_param(f, 0), cases, 3, reloop_edge_to(trap));
  reloop_enter(f, load);
  const reloop_ref address = reloop_emit(f, "global.get", &base, 1);
  const reloop_ref byte = reloop_emit(f, "i32.load8_u offset=1", &address, 1);
  const reloop_ref loaded = reloop_emit(f, "f64.convert_i32_u", &byte, 1);
  reloop_jump(f, (reloop_edge){join, &loaded, 1, 1});
  reloop_enter(f, trap);
  reloop_unreachable(f);
  reloop_enter(f, join);
  const reloop_ref product = reloop_emit(f, "f64.mul", (reloop_ref[]){picked, before}, 2);
  reloop_ret(f, &product, 1);
  return reloop_function_ref(f);
}

int main(void) {
  reloop_module* module = reloop_module_create();
  const reloop_ref log = reloop_function_ref(reloop_add_function(module, "log", kI32s, 1, NULL, 0));
  reloop_add_import(module, log, "env", "log");
  const reloop_ref memory = reloop_add_memory(module, 1, 2, false);
  const reloop_ref base = reloop_add_global(module, "base", RELOOP_I32, true, reloop_int(4));
  const reloop_ref table = reloop_add_table(module, "methods", RELOOP_FUNCREF, 2, RELOOP_NONE);
  const reloop_ref divmod = add_divmod(module);
  reloop_place(module, reloop_add_data(module, "hi", 2), memory, reloop_int(16));
  reloop_place(module, reloop_add_elements(module, &divmod, 1), table, reloop_int(1));

  reloop_function* start = reloop_add_function(module, "start", NULL, 0, NULL, 0);
  reloop_emit(start, "global.set", (reloop_ref[]){base, reloop_int(16)}, 2);
  reloop_ret(start, NULL, 0);
  reloop_set_start(module, reloop_function_ref(start));
  reloop_add_export(module, add_digits(module, table, log), "digits");
  reloop_add_export(module, add_pick(module, base), "pick");
  reloop_add_export(module, memory, "memory");

  reloop_compile_options options = reloop_default_compile_options();
  options.level = 0;
  reloop_compiled compiled;
  const char* error = reloop_module_compile(module, &options, &compiled);
  const bool works = !error && compiled.stats.blocks > 0 && engine_works();
  if (works) {
    fwrite(compiled.bytes, 1, compiled.size, stdout);
  } else {
    fprintf(stderr, "reloop %s: %s\n", reloop_version(), error ? error : "a wrong plan or wrong stats");
  }
  reloop_module_destroy(module);
  return works ? 0 : 1;
}
