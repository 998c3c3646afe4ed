// The one function that each pass exports. table.cpp says what they do, and each file opens with how.
#pragma once

#include "passes/pass.h"

namespace reloop::passes {

Changed remove_unreachable(const FunctionContext& context);
Changed propagate_copies(const FunctionContext& context);
Changed remove_dead_code(const FunctionContext& context);
Changed propagate_constants(const FunctionContext& context);
Changed simplify_cfg(const FunctionContext& context);
Changed number_values(const FunctionContext& context);
Changed sink_values(const FunctionContext& context);
Changed merge_tails(const FunctionContext& context);
Changed thread_jumps(const FunctionContext& context);
Changed shorten_literals(const FunctionContext& context);
Changed merge_back_edges(const FunctionContext& context);
Changed hoist_invariants(const FunctionContext& context);
Changed split_loops(const FunctionContext& context);

void lift_loops(const ModuleContext& context);
void inline_calls(const ModuleContext& context);
void promote_indirect_calls(const ModuleContext& context);
void remove_dead_functions(const ModuleContext& context);
void prune_arguments(const ModuleContext& context);
void merge_functions(const ModuleContext& context);

}  // namespace reloop::passes
