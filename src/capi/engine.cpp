// The engine's half of reloop/reloop.h.
#include <utility>

#include "capi/convert.h"
#include "support/table.h"

struct reloop_engine {
  std::optional<reloop::Engine> engine;
  reloop::Graph graph;
  reloop::Plan plan;
  std::vector<reloop_step> steps;
  std::optional<reloop::Error> options_error;  // why there is no engine
  std::optional<reloop::Error> graph_error;    // the first mistake in describing this graph
  std::string message;
};

namespace reloop::capi {

static_assert(RELOOP_NONE == kNone);
static_assert(index_of(RELOOP_UNREACHABLE) == index_of(Terminator::Unreachable));
static_assert(index_of(RELOOP_STEP_BR_TABLE_LABEL) == index_of(StepKind::BrTableLabel));
static_assert(index_of(RELOOP_STEP_TRY) == index_of(StepKind::Try));
static_assert(index_of(RELOOP_STEP_HANDLER_CODE) == index_of(StepKind::HandlerCode));

EngineOptions engine_options(const reloop_engine_options& options) {
  return {
      checked_enum<Algorithm>(options.algorithm, RELOOP_ALGORITHM_CLASSIC, "algorithm"),
      checked_enum<Irreducible>(options.irreducible, RELOOP_IRREDUCIBLE_SPLIT, "way with irreducible loops"),
      options.growth_budget,
      options.dead_end_budget,
      options.max_copied_blocks,
      options.max_classic_blocks};
}

const char* report(const std::optional<Error>& error, std::string& storage) noexcept {
  if (!error) return nullptr;
  return catch_failure([&] { storage = error->message(); }) ? "out of memory" : storage.c_str();
}

namespace {

template <class Add>
std::uint32_t add_to_graph(reloop_engine* engine, const Add& add) {
  std::uint32_t id = kNone;
  if (engine != nullptr && !engine->graph_error) engine->graph_error = catch_failure([&] { id = add(); });
  return id;
}

std::uint32_t add_engine_block(reloop_engine* engine, const reloop_terminator& terminator, std::uint32_t cost,
                               bool may_throw) {
  return add_to_graph(engine, [&] {
    const auto checked = checked_enum<Terminator>(terminator, RELOOP_UNREACHABLE, "terminator");
    return engine->graph.add_block({.terminator = checked, .cost = cost, .may_throw = may_throw});
  });
}

reloop_plan structure_graph(reloop_engine& engine) {
  if (!engine.engine) throw Failure(*engine.options_error);
  if (engine.graph_error) throw Failure(*engine.graph_error);
  Plan& plan = engine.plan;
  if (std::optional<Error> error = engine.engine->structure(engine.graph, plan))
    throw Failure(std::move(*error));

  engine.steps.clear();
  for (const Step& step : plan.steps) {
    const bool is_table =
        step.kind == StepKind::BrTable || step.kind == StepKind::BrTableLabel || step.kind == StepKind::Try;
    const auto depths = is_table ? plan.depths(step) : std::span<const std::uint32_t>();
    engine.steps.push_back({static_cast<reloop_step_kind>(step.kind), step.negate, step.implicit, step.id,
                            is_table ? 0 : step.depth, size_of(depths), depths.data()});
  }
  return {engine.steps.data(), engine.steps.size(), plan.dispatchers, plan.copied_blocks};
}

}  // namespace
}  // namespace reloop::capi

const char* reloop_version() { return RELOOP_VERSION; }

reloop_engine_options reloop_default_engine_options() {
  const reloop::EngineOptions defaults;
  return {static_cast<reloop_algorithm>(defaults.algorithm),
          static_cast<reloop_irreducible>(defaults.irreducible),
          defaults.growth_budget,
          defaults.dead_end_budget,
          defaults.max_copied_blocks,
          defaults.max_classic_blocks};
}

reloop_engine* reloop_engine_create(const reloop_engine_options* options) {
  auto* engine = new (std::nothrow) reloop_engine;
  if (engine == nullptr) return nullptr;
  engine->options_error = reloop::catch_failure([&] {
    engine->engine.emplace(options ? reloop::capi::engine_options(*options) : reloop::EngineOptions{});
  });
  return engine;
}

void reloop_engine_destroy(reloop_engine* engine) { delete engine; }

uint32_t reloop_engine_add_block(reloop_engine* engine, reloop_terminator terminator, uint32_t cost) {
  return reloop::capi::add_engine_block(engine, terminator, cost, true);
}

uint32_t reloop_engine_add_nothrow_block(reloop_engine* engine, reloop_terminator terminator, uint32_t cost) {
  return reloop::capi::add_engine_block(engine, terminator, cost, false);
}

uint32_t reloop_engine_add_edge(reloop_engine* engine, uint32_t from, uint32_t to, bool has_code,
                                float weight) {
  return reloop::capi::add_to_graph(engine,
                                    [&] { return engine->graph.add_edge({from, to, has_code, weight}); });
}

uint32_t reloop_engine_add_handler(reloop_engine* engine, reloop_handler handler) {
  return reloop::capi::add_to_graph(engine, [&] {
    return engine->graph.add_handler({handler.from, handler.to, handler.clause, handler.catches_all,
                                      handler.has_payload, handler.code, handler.weight});
  });
}

const char* reloop_engine_structure(reloop_engine* engine, uint32_t entry, bool has_results,
                                    reloop_plan* plan) {
  if (plan == nullptr) return "there is no plan to fill";
  *plan = {};
  if (engine == nullptr) return "the engine is NULL: out of memory?";
  engine->graph.set_entry(entry);
  engine->graph.set_has_results(has_results);
  const auto error = reloop::catch_failure([&] { *plan = reloop::capi::structure_graph(*engine); });
  engine->graph.clear();
  engine->graph_error.reset();
  return reloop::capi::report(error, engine->message);
}

void reloop_engine_add_table(reloop_engine* engine, uint32_t block, const uint32_t* edges, size_t count) {
  reloop::capi::add_to_graph(engine, [&] {
    const std::span<const uint32_t> listed = reloop::capi::array_of(edges, count);
    engine->graph.add_table({block, {listed.begin(), listed.end()}});
    return block;
  });
}
