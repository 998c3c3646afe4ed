#include "wasm/codegen/generator.h"

#include <string>

#include "support/failure.h"
#include "support/stopwatch.h"
#include "support/wasm_limits.h"
#include "wasm/codegen/branch_odds.h"
#include "wasm/codegen/emitter.h"
#include "wasm/codegen/nullable_locals.h"
#include "wasm/codegen/peephole.h"

namespace reloop::wasm {

// Moving assignments onto rare edges has grown state machines by up to 4.4%, so a smaller budget does
// without.
constexpr float kBudgetForOdds = 0.05F;

struct Generator::State {
  EngineOptions options;
  Engine engine;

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
  Description description;
  Plan plan;

  Allocation allocate(const ir::Module& module, const ir::Body& body, Code& code) {
    cfg.compute(body);
    if (for_speed) odds.compute(body, cfg);
    stackifier.run(module, body, cfg, form);
    live.compute(body, cfg, form);
    // Packing lets a web use a local in the gaps of another. That takes time, and a packed local does not
    // start as
    // zero for its later webs, so they need stores that a fresh local saves. Only a function with many locals
    // is packed.
    constexpr std::size_t kManyLocals = 500;
    for (const bool packs : {false, true}) {
      webs.reset(live, body);
      copy_planner.run(body, cfg, form, odds.probabilities(), webs, packs, copies);
      locals.run(body, form, live, webs, copies, code.locals);
      if (code.locals.size() <= kManyLocals) break;
    }
    const std::uint32_t edges = size_of(cfg.graph.targets);
    copies_by_place.fill(edges + cfg.graph.size(), [&](const auto& add) {
      for (const Copy& copy : copies) add(copy.edge == kNone ? edges + copy.block : copy.edge, copy);
    });
    return {module, body, cfg, form, live, webs, locals, copies_by_place};
  }

  // The engine may use only the part of the growth budget that the passes have left.
  std::optional<Error> run_engine(double growth_spent) {
    if (growth_spent == 0) return engine.structure(description.graph, plan);
    EngineOptions rest = options;
    rest.growth_budget = static_cast<float>((options.growth_budget - growth_spent) / (1 + growth_spent));
    return Engine(rest).structure(description.graph, plan);
  }

  void structure(const ir::Body& body, double growth_spent, GeneratorStats& stats) {
    const Stopwatch stopwatch;
    std::optional<Error> error = run_engine(growth_spent);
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
    : state_(new State{options, Engine(options), options.growth_budget >= kBudgetForOdds}) {}
Generator::Generator(Generator&& other) noexcept = default;
Generator::~Generator() = default;

const Graph& Generator::graph() const { return state_->description.graph; }

void Generator::generate(const ir::Module& module, std::uint32_t index, Code& code, GeneratorStats& stats) {
  const ir::Body& body = module.functions[index].body;
  const ir::Signature& signature = module.signature(index);
  const Allocation function = state_->allocate(module, body, code);
  describe(function, state_->odds.probabilities(), state_->description);
  state_->description.graph.set_has_results(!signature.results.empty());
  state_->structure(body, module.functions[index].growth_spent, stats);
  emit(function, state_->description, state_->plan, code);
  if (module.debugging == ir::Debugging::Steps) {
    // A nop with an origin is a place for a breakpoint. The others are room for the peepholes.
    code.instructions.erase_if(
        [](const Instruction& one) { return one.op == ir::Op::Nop && one.origin == Origin(); });
  } else {
    use_block_results(code, signature);
    keep_on_stack(code);
    shorten_exits(code, signature);
    remove_drops(code);
  }
  relax_locals(module, signature, code);
  if (module.debugging != ir::Debugging::Steps) renumber_locals(code, size_of(signature.params));
  if (code.locals.size() > kMaxLocals) {
    fail("it keeps " + std::to_string(code.locals.size()) + " values at once, and engines allow " +
         std::to_string(kMaxLocals) + " locals");
  }
}

}  // namespace reloop::wasm
