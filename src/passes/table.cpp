// The table of passes: their names, their help, and the order in which the -O levels run them.
#include "passes/passes.h"

namespace reloop::passes {
namespace {

// A further run of a pass that another row describes. It skips the functions that have not changed since
// the last run, and at -O1 those that have changed only a little.
constexpr Pass again(std::string_view name, int level) { return {name, level}; }

constexpr Pass with_gc(Pass row) {
  row.feature = ir::Feature::Gc;
  return row;
}

constexpr Pass on_switches(Pass row) {
  row.applies = [](const Candidate& one) { return one.survey().has_switch; };
  return row;
}

constexpr Pass on_bulk_writes(Pass row) {
  row.applies = [](const Candidate& one) { return one.survey().has_bulk_write; };
  return row;
}

constexpr bool counts_raw_bytes(Goal goal) { return goal == Goal::Bytes || goal == Goal::Named; }

constexpr Pass for_raw_bytes(Pass row) {
  row.applies = [](const Candidate& one) { return counts_raw_bytes(one.goal); };
  return row;
}

// For a pass that removes repeats, which a compressor that has enough to learn from does as well.
constexpr Pass mostly_for_raw_bytes(Pass row) {
  row.applies = [](const Candidate& one) { return counts_raw_bytes(one.goal) || one.is_in_small_module; };
  return row;
}

constexpr Pass removing(Pass row) {
  row.only_removes = true;
  return row;
}

// For a pass that walks all the code, and whose edits each save little.
constexpr Pass sampled(Pass row) {
  row.tries_sample = true;
  return row;
}

// The level of a pass that runs only when --passes names it.
constexpr int kNamedOnly = 3;

constexpr Pass kPassTable[] = {
    removing({"dead-functions", 1, "remove the functions, tables, globals and segments that nothing uses",
              nullptr, remove_dead_functions}),
    removing({"globals", 1,
              "make a global that nothing writes a constant, and drop the writes to one that nothing reads",
              nullptr, simplify_globals}),
    {"unreachable", 1, "fold constant branches and remove the blocks that nothing reaches",
     remove_unreachable},
    on_bulk_writes({"short-copies", 1,
                    "turn a memory.copy or memory.fill of a few bytes into loads and stores",
                    expand_short_copies}),
    sampled(
        {"dead-code", 1, "remove unused values and parameters, and overwritten stores", remove_dead_code}),
    {"slots", 1, "keep a stack slot in values if it is only loaded from and stored to", promote_slots},
    {"thread-jumps", 2, "send an edge that carries a constant straight past the branch on it", thread_jumps},
    again("copies", 2),
    with_gc(
        {"references", 1,
         "decide tests and casts, read immutable fields of known objects, and call known functions directly",
         simplify_references}),
    {"constants", 1, "propagate and fold constants, and apply algebraic identities", propagate_constants},
    {"simplify-cfg", 1, "merge chains of blocks, skip empty ones, and turn small branches into select",
     simplify_cfg},
    {"arguments", 1, "remove the parameters that are unused or always one constant", nullptr,
     prune_arguments},
    with_gc(again("references", 1)),
    with_gc(again("constants", 1)),
    with_gc(again("simplify-cfg", 1)),
    with_gc(again("dead-code", 1)),
    {"promote-indirect", 1, "call directly where the table says which function a call_indirect reaches",
     nullptr, promote_indirect_calls},
    {"handlers", 1, "remove the handlers that nothing can reach, and jump where a throw is sure to be caught",
     nullptr, prune_handlers},
    {"inline", 1, "replace calls by the callee's code", nullptr, inline_calls},
    with_gc(again("references", 1)),
    again("promote-indirect", 2),
    again("inline", 2),
    with_gc(again("references", 2)),
    with_gc(
        {"allocations", 1, "keep an object in values if it never leaves its function", remove_allocations}),
    again("handlers", 1),
    {"lift-loops", 2, "move an outermost loop into a function of its own", nullptr, lift_loops},
    sampled({"gvn", 1, "reuse values and loads that are already known", number_values}),
    sampled({"copies", 1, "remove block parameters that only copy another value", propagate_copies}),
    with_gc(again("references", 1)),
    again("constants", 1),
    again("simplify-cfg", 1),
    again("dead-code", 1),
    {"single-backedge", kNamedOnly, "give each loop a preheader and one back edge", merge_back_edges},
    {"licm", 2, "hoist invariant values out of loops", hoist_invariants},
    {"fission", kNamedOnly, "split a loop whose parts are independent", split_loops},
    sampled({"sink", 1, "move a pure value into the block of its only use", sink_values}),
    mostly_for_raw_bytes(
        {"merge-tails", 1,
         "share the instructions that several blocks end with; in a large module, only at -Oz", merge_tails}),
    again("copies", 1),
    again("simplify-cfg", 1),
    {"merge-functions", 1, "merge identical functions", nullptr, merge_functions},
    {"similar-functions", 1, "make one of the functions that differ in a few constants; not at -O2", nullptr,
     merge_similar_functions},
    {"zeros", 1, "leave runs of zeros out of the data", nullptr, remove_zeros},
    again("dead-functions", 1),
    {"order-functions", 1, "put functions that are alike side by side, which compresses better", nullptr,
     order_functions},
    for_raw_bytes({"literals", 1, "write long constants more briefly; only at -Oz", shorten_literals}),
};

constexpr Pass kLoweringPasses[] = {
    on_switches(
        {"share-switches", 0, "make one of the equal switches into an irreducible loop", share_switches}),
    on_switches({"lower-switches", 0, "turn each switch into tests and tables", lower_switches}),
    on_switches({"join-tables", 0, "with a growth budget, make one of the tables into an irreducible loop",
                 join_tables}),
};

}  // namespace

std::span<const Pass> lowering_passes() { return kLoweringPasses; }

std::vector<const Pass*> passes_at_level(int level, ir::Features features) {
  std::vector<const Pass*> passes;
  for (const Pass& row : kPassTable) {
    if (row.level <= level && features.has(row.feature)) passes.push_back(find_pass(row.name));
  }
  return passes;
}

std::vector<const Pass*> all_passes() {
  std::vector<const Pass*> passes;
  for (const Pass& row : kPassTable) {
    if (!row.help.empty()) passes.push_back(&row);
  }
  return passes;
}

const Pass* find_pass(std::string_view name) {
  for (const Pass& row : kPassTable) {
    if (row.name == name && !row.help.empty()) return &row;
  }
  return nullptr;
}

}  // namespace reloop::passes
