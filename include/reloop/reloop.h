/* The engine and the builder, for C99 and for any language that can call C. Link reloop::reloop.
 * reloop/engine.h and reloop/builder.h say what each call of the same name does.
 *
 * Ownership. What a `_create` call returns is yours until you pass it to `_destroy`. All else that a call
 * returns or points you to belongs to the engine or module, for as long as its comment says. No call keeps a
 * pointer that you pass: arrays and strings are copied.
 *
 * Errors. No call throws, prints or aborts. reloop_engine_structure and reloop_module_compile return NULL, or
 * a message that names the first mistake made on that object and its place. When memory runs out, a call that
 * returns a pointer may return NULL; every call accepts that NULL, and those two then return a message.
 *
 * Threads. Use an object from one thread at a time. Separate objects share nothing. */
#ifndef RELOOP_RELOOP_H
#define RELOOP_RELOOP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The library's version, such as "0.1.0", in static storage. */
const char* reloop_version(void);

/* ---- The engine: blocks and edges in, a plan out ---- */

#define RELOOP_NONE UINT32_MAX

typedef enum reloop_terminator {
  RELOOP_GOTO,
  RELOOP_IF,
  RELOOP_SWITCH,
  RELOOP_RETURN,
  RELOOP_UNREACHABLE
} reloop_terminator;

/* An open set. docs/plan.md describes each kind. */
typedef enum reloop_step_kind {
  RELOOP_STEP_BLOCK,
  RELOOP_STEP_LOOP,
  RELOOP_STEP_IF,
  RELOOP_STEP_ELSE,
  RELOOP_STEP_END,
  RELOOP_STEP_BR,
  RELOOP_STEP_BR_IF,
  RELOOP_STEP_BR_TABLE,
  RELOOP_STEP_CODE,
  RELOOP_STEP_EDGE_CODE,
  RELOOP_STEP_RETURN,
  RELOOP_STEP_UNREACHABLE,
  RELOOP_STEP_SET_LABEL,
  RELOOP_STEP_IF_LABEL,
  RELOOP_STEP_BR_IF_LABEL,
  RELOOP_STEP_BR_TABLE_LABEL,
  RELOOP_STEP_SET_LABEL_TO_VALUE,
  RELOOP_STEP_TRY,
  RELOOP_STEP_LANDING,
  RELOOP_STEP_HANDLER_CODE
} reloop_step_kind;

typedef struct reloop_step {
  reloop_step_kind kind;
  bool negate;
  bool implicit;
  uint32_t id;
  uint32_t depth;         /* Of BR, BR_IF, BR_IF_LABEL and SET_LABEL_TO_VALUE. */
  uint32_t depth_count;   /* Of BR_TABLE, BR_TABLE_LABEL and TRY, */
  const uint32_t* depths; /* which have this many depths. */
} reloop_step;

typedef struct reloop_plan {
  const reloop_step* steps;
  size_t step_count;
  uint32_t dispatchers; /* If not zero, the function needs one i32 label variable. */
  uint32_t copied_blocks;
} reloop_plan;

typedef enum reloop_algorithm { RELOOP_ALGORITHM_LINEAR, RELOOP_ALGORITHM_CLASSIC } reloop_algorithm;

typedef enum reloop_irreducible {
  RELOOP_IRREDUCIBLE_AUTO,
  RELOOP_IRREDUCIBLE_DISPATCH,
  RELOOP_IRREDUCIBLE_SPLIT
} reloop_irreducible;

/* Start from reloop_default_engine_options(): later releases may add members. */
typedef struct reloop_engine_options {
  reloop_algorithm algorithm;
  reloop_irreducible irreducible;
  float growth_budget;
  float dead_end_budget;
  uint32_t max_copied_blocks;
  uint32_t max_classic_blocks;
} reloop_engine_options;

reloop_engine_options reloop_default_engine_options(void);

/* An engine, with the graph that is being described to it. Reuse it for function after function. */
typedef struct reloop_engine reloop_engine;

/* `options` may be NULL, for the defaults. */
reloop_engine* reloop_engine_create(const reloop_engine_options* options);
void reloop_engine_destroy(reloop_engine* engine);

/* Blocks and edges are numbered from 0. `cost` is the block's size in bytes, or thereabouts. */
uint32_t reloop_engine_add_block(reloop_engine* engine, reloop_terminator terminator, uint32_t cost);
uint32_t reloop_engine_add_edge(reloop_engine* engine, uint32_t from, uint32_t to, bool has_code,
                                float weight);

/* Optional: the value v of a switch on an i32 takes the block's own edge number `edges[v]`, and any other its
 * default. It allows SET_LABEL_TO_VALUE in the plan. */
void reloop_engine_add_table(reloop_engine* engine, uint32_t block, const uint32_t* edges, size_t count);

/* As reloop_engine_add_block, for a block in whose code nothing throws, so that any TRY may hold it. */
uint32_t reloop_engine_add_nothrow_block(reloop_engine* engine, reloop_terminator terminator, uint32_t cost);

/* Where control goes if the code of block `from` throws. */
typedef struct reloop_handler {
  uint32_t from;
  uint32_t to;
  uint32_t clause; /* Your number for what it matches and what it delivers. */
  bool catches_all;
  bool has_payload;
  uint32_t code; /* Your number for the code on its edge, or RELOOP_NONE. */
  float weight;
} reloop_handler;

/* Handlers are numbered from 0. Those of one block keep their order, and the first that matches wins. */
uint32_t reloop_engine_add_handler(reloop_engine* engine, reloop_handler handler);

/* Fills `plan`, and empties the graph for the next function. After an error the plan is empty. The plan's
 * arrays and the message last until the engine structures another graph or is destroyed. */
const char* reloop_engine_structure(reloop_engine* engine, uint32_t entry, bool has_results,
                                    reloop_plan* plan);

/* ---- The builder: instructions in, WebAssembly out ---- */

typedef struct reloop_module reloop_module;
typedef struct reloop_function reloop_function; /* It lasts as long as its module. */

typedef enum reloop_type {
  RELOOP_I32,
  RELOOP_I64,
  RELOOP_F32,
  RELOOP_F64,
  RELOOP_V128,
  RELOOP_FUNCREF,
  RELOOP_EXTERNREF,
  RELOOP_EXNREF,
  RELOOP_ANYREF,
  RELOOP_EQREF,
  RELOOP_I31REF,
  RELOOP_STRUCTREF,
  RELOOP_ARRAYREF,
  RELOOP_NULLREF,
  RELOOP_NULLFUNCREF,
  RELOOP_NULLEXTERNREF,
  RELOOP_NULLEXNREF,
  RELOOP_I8 = 18, /* These two are only for fields and the elements of arrays. */
  RELOOP_I16,
  RELOOP_TYPE_LIMIT = 0x7fffffff /* It is no type, and makes room for those that a module declares. */
} reloop_type;

/* The same type of reference, without and with null among its values. */
reloop_type reloop_non_null(reloop_type reference);
reloop_type reloop_nullable(reloop_type reference);

/* An entity, block, value, variable or number. Copy it freely: it owns nothing. Its members are private. One
 * of the wrong kind, or from another function or module, is a mistake that is reported like any other. */
typedef struct reloop_ref {
  const void* owner;
  uint64_t bits;
  uint32_t kind;
} reloop_ref;

/* Numbers take the type that their place needs. */
reloop_ref reloop_int(int64_t number);
reloop_ref reloop_float(double number);
/* A type as an operand of reloop_emit. */
reloop_ref reloop_type_ref(reloop_type type);

typedef struct reloop_edge {
  reloop_ref to;
  const reloop_ref* args;
  size_t arg_count;
  float weight;
} reloop_edge;

/* An edge without arguments, of weight 1. */
reloop_edge reloop_edge_to(reloop_ref block);

typedef struct reloop_case {
  int64_t value;
  reloop_edge edge;
} reloop_case;

/* Without `has_tag` it takes every exception. The target's parameters get the edge's arguments, then the
 * tag's values, and then, with `ref`, the exception. */
typedef struct reloop_catch {
  reloop_edge edge;
  bool has_tag;
  reloop_ref tag;
  bool ref;
} reloop_catch;

typedef enum reloop_visibility {
  RELOOP_VISIBILITY_DEFAULT,
  RELOOP_VISIBILITY_HIDDEN,
  RELOOP_VISIBILITY_EXPORTED
} reloop_visibility;

/* An array may be NULL if its count is 0, and a NULL string is an empty one. */
reloop_module* reloop_module_create(void);
void reloop_module_destroy(reloop_module* module);

reloop_type reloop_add_struct(reloop_module* module, const char* name);
reloop_type reloop_add_array(reloop_module* module, const char* name, reloop_type element, bool is_mutable);
reloop_type reloop_add_signature(reloop_module* module, const char* name, const reloop_type* params,
                                 size_t param_count, const reloop_type* results, size_t result_count);
void reloop_add_field(reloop_module* module, reloop_type owner, const char* name, reloop_type type,
                      bool is_mutable);
void reloop_extend(reloop_module* module, reloop_type subtype, reloop_type supertype);
void reloop_allow_subtypes(reloop_module* module, reloop_type type);
void reloop_group_types(reloop_module* module, reloop_type first, reloop_type last);

reloop_function* reloop_add_function(reloop_module* module, const char* name, const reloop_type* params,
                                     size_t param_count, const reloop_type* results, size_t result_count);
reloop_function* reloop_add_typed_function(reloop_module* module, const char* name, reloop_type signature);
/* The function as an entity: to call, import or export it. */
reloop_ref reloop_function_ref(const reloop_function* function);
/* `max` may be RELOOP_NONE. */
reloop_ref reloop_add_memory(reloop_module* module, uint32_t min, uint32_t max, bool is_shared);
reloop_ref reloop_add_global(reloop_module* module, const char* name, reloop_type type, bool is_mutable,
                             reloop_ref init);
reloop_ref reloop_add_table(reloop_module* module, const char* name, reloop_type type, uint32_t min,
                            uint32_t max);
/* The same two with i64 addresses. `max` may be UINT64_MAX, for none. */
reloop_ref reloop_add_memory64(reloop_module* module, uint64_t min, uint64_t max, bool is_shared);
reloop_ref reloop_add_table64(reloop_module* module, const char* name, reloop_type type, uint64_t min,
                              uint64_t max);
reloop_ref reloop_add_tag(reloop_module* module, const char* name, const reloop_type* values, size_t count);
/* It holds `byte_count` bytes, and then zeros if `size` is more. */
reloop_ref reloop_add_static(reloop_module* module, const char* name, const void* bytes, size_t byte_count,
                             uint32_t size, uint32_t align, bool read_only);
void reloop_add_pointer(reloop_module* module, reloop_ref holder, uint32_t offset, reloop_ref target,
                        int32_t addend);
reloop_ref reloop_add_data(reloop_module* module, const void* bytes, size_t size);
reloop_ref reloop_add_elements(reloop_module* module, const reloop_ref* functions, size_t count);
void reloop_place(reloop_module* module, reloop_ref segment, reloop_ref destination, reloop_ref offset);
void reloop_add_import(reloop_module* module, reloop_ref entity, const char* from, const char* name);
void reloop_add_export(reloop_module* module, reloop_ref entity, const char* name);
void reloop_set_start(reloop_module* module, reloop_ref function);
void reloop_set_linkage(reloop_module* module, reloop_ref entity, bool weak, reloop_visibility visibility);
void reloop_add_constructor(reloop_module* module, reloop_ref function, uint32_t priority);
void reloop_add_custom_section(reloop_module* module, const char* name, const void* bytes, size_t size);
void reloop_forbid_inlining(reloop_module* module, reloop_ref function);

reloop_ref reloop_param(reloop_function* function, uint32_t position);
void reloop_set_param_name(reloop_function* function, uint32_t position, const char* name);
reloop_ref reloop_add_variable(reloop_function* function, reloop_type type, const char* name);
reloop_ref reloop_add_block(reloop_function* function, const char* name);
reloop_ref reloop_add_param(reloop_function* function, reloop_ref block, reloop_type type);
void reloop_enter(reloop_function* function, reloop_ref block);
bool reloop_is_open(const reloop_function* function);

void reloop_set_position(reloop_function* function, const char* file, uint32_t line, uint32_t column);
reloop_ref reloop_emit(reloop_function* function, const char* instruction, const reloop_ref* operands,
                       size_t count);
reloop_ref reloop_address(reloop_function* function, reloop_ref target, int32_t addend);
reloop_ref reloop_stack(reloop_function* function, uint32_t size, uint32_t align);
reloop_ref reloop_result(reloop_function* function, reloop_ref first, uint32_t position);
reloop_ref reloop_get(reloop_function* function, reloop_ref variable);
void reloop_set(reloop_function* function, reloop_ref variable, reloop_ref value);

void reloop_set_handlers(reloop_function* function, const reloop_catch* handlers, size_t count);

void reloop_jump(reloop_function* function, reloop_edge edge);
void reloop_branch(reloop_function* function, reloop_ref condition, reloop_edge then, reloop_edge otherwise);
void reloop_switch_on(reloop_function* function, reloop_ref value, const reloop_case* cases, size_t count,
                      reloop_edge otherwise);
void reloop_ret(reloop_function* function, const reloop_ref* results, size_t count);
void reloop_unreachable(reloop_function* function);

/* Start from reloop_default_compile_options(): later releases may add members. */
typedef struct reloop_compile_options {
  int level;
  const char* const* passes; /* If not NULL, exactly these, in place of the level's. */
  size_t pass_count;
  const reloop_engine_options* engine; /* NULL for the level's defaults. */
  unsigned jobs;
  bool text; /* The text format, in place of the binary one. */
  bool remarks;
  const char* const* enable; /* Features, as in reloop::CompileOptions. */
  size_t enable_count;
  const char* const* disable;
  size_t disable_count;
  const char* const* skip_passes;
  size_t skip_pass_count;
  const char* const* no_inline; /* Patterns for the names of functions whose calls are kept. */
  size_t no_inline_count;
  bool debug; /* Writes the positions as DWARF. At level 0, each named variable also gets a local of its own.
               */
  const char* source_map_url; /* If not NULL, the result has a source map, which the module says is there. */
  bool strip;
  bool object;         /* An object for wasm-ld, in place of a module. */
  uint32_t stack_size; /* 0 for the default. */
  bool fewest_bytes;   /* At level 1: the fewest bytes before compression, and not the smallest download. */
  bool remove_unused_imports;
} reloop_compile_options;

reloop_compile_options reloop_default_compile_options(void);

typedef struct reloop_compile_stats {
  uint64_t functions;
  uint64_t blocks;
  uint64_t dispatchers;
  uint64_t copied_blocks;
  double passes_ms;
  double structure_ms;
  double write_ms;
} reloop_compile_stats;

typedef struct reloop_remark {
  const char* pass;
  const char* function;
  const char* block; /* May be NULL. */
  const char* text;
} reloop_remark;

typedef struct reloop_compiled {
  const char* bytes; /* A zero byte follows them, which `size` does not count. */
  size_t size;
  reloop_compile_stats stats;
  const reloop_remark* remarks;
  size_t remark_count;
  const char* const* warnings; /* What is valid but can hardly be meant, for a person to read. */
  size_t warning_count;
  const char* source_map; /* As JSON; empty unless the options ask for one. */
} reloop_compiled;

/* Fills `compiled`; after an error it is empty. `options` may be NULL, for the defaults. The bytes, the
 * remarks, the warnings, the source map and the message last until the module is compiled again or destroyed.
 */
const char* reloop_module_compile(reloop_module* module, const reloop_compile_options* options,
                                  reloop_compiled* compiled);

#ifdef __cplusplus
}
#endif

#endif
