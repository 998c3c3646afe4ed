#include "reloop/engine.h"

#include "structure/lowering.h"
#include "structure/stages.h"
#include "support/failure.h"

namespace reloop {

struct Engine::State {
  structure::Stages stages;
  structure::LoweringMemory lowering;
};

Engine::Engine(const EngineOptions& options) : options_(options) {}
Engine::Engine(Engine&& other) noexcept = default;
Engine& Engine::operator=(Engine&& other) noexcept = default;
Engine::~Engine() = default;

std::optional<Error> Engine::structure(const Graph& graph, Plan& plan) {
  std::optional<Error> error = catch_failure([&] {
    if (!state_) state_ = std::make_unique<State>();
    structure::Stages& stages = state_->stages;
    structure::lay_out(graph, options_, {}, stages);
    structure::lower(stages.flow, stages.layout, state_->lowering, plan);
  });
  if (error) {
    plan = {};
    state_.reset();  // a stage that was cut short may have left its buffers in any state
  }
  return error;
}

}  // namespace reloop
