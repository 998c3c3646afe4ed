#include "wasm/codegen/generator.h"

#include <string>

#include "support/failure.h"
#include "support/stopwatch.h"
#include "support/wasm_limits.h"
#include "wasm/codegen/branch_odds.h"
#include "wasm/codegen/emitter.h"
#include "wasm/codegen/joined_tables.h"
#include "wasm/codegen/peephole.h"
#include "wasm/codegen/shared_switches.h"
#include "wasm/codegen/switch_lowering.h"

namespace reloop::wasm {

struct Generator::State {
  Engine engine;
  bool may_dispatch;
  bool for_speed;  // the code may grow to be faster
  ir::Cfg cfg;
  BranchOdds odds;
  Stackifier stackifier;
  StackForm form;
  LiveRanges live;
  Webs webs;
  CopyPlanner copy_planner;
  std::vector<Copy> copies;
  Buckets<Copy> copies_by_place;
  LocalAllocator locals;
  Graph graph;
  Plan plan;

  Allocation allocate(ir::Body& body, Code& code) {
    cfg.compute(body);
    if (for_speed) odds.compute(body, cfg);
    stackifier.run(body, cfg, form);
    live.compute(body, cfg, form);
    // Packing takes time and spoils some first zeros, so it is for the functions that need it.
    constexpr std::size_t kManyLocals = 500;
    for (const bool packs : {false, true}) {
      webs.reset(live, body.value_count());
      copy_planner.run(body, cfg, form, odds.probabilities(), webs, packs, copies);
      locals.run(body, form, live, webs, copies, code.locals);
      if (code.locals.size() <= kManyLocals) break;
    }
    const std::uint32_t edges = size_of(cfg.graph.targets);
    copies_by_place.fill(edges + cfg.graph.size(), [&](const auto& add) {
      for (const Copy& copy : copies) add(copy.edge == kNone ? edges + copy.block : copy.edge, copy);
    });
    return {body, cfg, form, live, webs, locals, copies_by_place};
  }

  void structure(const ir::Body& body, GeneratorStats& stats) {
    const Stopwatch stopwatch;
    std::optional<Error> error = engine.structure(graph, plan);
    stats.structure_ms += stopwatch.milliseconds();
    if (error) {
      if (error->block) error->block = ir::block_label(body, static_cast<BlockId>(std::stoul(*error->block)));
      throw Failure(std::move(*error));
    }
    stats.dispatchers += plan.dispatchers;
    stats.copied_blocks += plan.copied_blocks;
  }
};

Generator::Generator(const EngineOptions& options)
    : state_(
          new State{Engine(options), options.irreducible != Irreducible::Split, options.growth_budget > 0}) {}
Generator::Generator(Generator&& other) noexcept = default;
Generator::~Generator() = default;

const Graph& Generator::graph() const { return state_->graph; }

void Generator::generate(ir::Body& body, const ir::Signature& signature, Code& code, GeneratorStats& stats) {
  if (state_->may_dispatch) stats.dispatchers += share_equal_switches(body);
  lower_switches(body, state_->for_speed);
  if (state_->may_dispatch && state_->for_speed) stats.dispatchers += join_tables(body);
  const Allocation function = state_->allocate(body, code);
  describe(function, state_->odds.probabilities(), state_->graph);
  state_->graph.set_has_results(!signature.results.empty());
  state_->structure(body, stats);
  emit(function, state_->plan, code);
  use_block_results(code, signature);
  keep_on_stack(code);
  shorten_exits(code, signature);
  remove_drops(code);
  renumber_locals(code, size_of(signature.params));
  if (code.locals.size() > kMaxLocals) {
    fail("it keeps " + std::to_string(code.locals.size()) + " values at once, and engines allow " +
         std::to_string(kMaxLocals) + " locals");
  }
}

}  // namespace reloop::wasm
