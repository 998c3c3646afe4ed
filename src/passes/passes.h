// The one function that each pass exports. table.cpp says what they do, and each file opens with how.
#pragma once

#include "passes/pass.h"

namespace reloop::passes {

void remove_unreachable(const FunctionContext& context);
void expand_short_copies(const FunctionContext& context);
void promote_slots(const FunctionContext& context);
void propagate_copies(const FunctionContext& context);
void simplify_references(const FunctionContext& context);
void remove_allocations(const FunctionContext& context);
void remove_dead_code(const FunctionContext& context);
void propagate_constants(const FunctionContext& context);
void simplify_cfg(const FunctionContext& context);
void number_values(const FunctionContext& context);
void sink_values(const FunctionContext& context);
void merge_tails(const FunctionContext& context);
void thread_jumps(const FunctionContext& context);
void shorten_literals(const FunctionContext& context);
void merge_back_edges(const FunctionContext& context);
void hoist_invariants(const FunctionContext& context);
void split_loops(const FunctionContext& context);

void share_switches(const FunctionContext& context);
void lower_switches(const FunctionContext& context);
void join_tables(const FunctionContext& context);

void lift_loops(const ModuleContext& context);
void prune_handlers(const ModuleContext& context);
void inline_calls(const ModuleContext& context);
void promote_indirect_calls(const ModuleContext& context);
void remove_dead_functions(const ModuleContext& context);
void prune_arguments(const ModuleContext& context);
void simplify_globals(const ModuleContext& context);
void remove_zeros(const ModuleContext& context);
void merge_similar_functions(const ModuleContext& context);
void order_functions(const ModuleContext& context);
void merge_functions(const ModuleContext& context);

}  // namespace reloop::passes
