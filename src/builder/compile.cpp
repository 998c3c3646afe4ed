#include "builder/compile.h"

#include <algorithm>

#include "ir/verify.h"
#include "service/options.h"
#include "support/failure.h"
#include "support/parallel.h"
#include "support/stopwatch.h"
#include "wasm/write/writer.h"

namespace reloop::builder {
namespace {

ir::Module finished_copy(const ModuleState& state, unsigned jobs) {
  if (state.error) throw Failure(*state.error);
  ir::Module module = state.module;
  ir::verify_declarations(module);
  parallel_for(state.functions.size(), jobs, [&](std::size_t i) { state.functions[i].finish(module); });
  return module;
}

}  // namespace

Compiled compile(const ModuleState& state, const CompileOptions& options) {
  ir::Module module = finished_copy(state, options.jobs);
  if (options.level < 0 || options.level > 2)
    fail("the level is 0, 1 or 2, not " + std::to_string(options.level));
  Compiled compiled;
  CompileStats& stats = compiled.stats;
  for (const ir::Function& function : module.functions) {
    stats.functions += function.import ? 0 : 1;
    stats.blocks += function.body.blocks.size();
  }

  const service::Options settings{.pipeline = {.level = options.level,
                                               .passes = options.passes,
                                               .jobs = options.jobs,
                                               .remarks = options.remarks}};
  const bool has_weights = ir::has_weights(module);
  const Stopwatch passing;
  passes::PipelineReport report = passes::run_pipeline(module, settings.pipeline);
  stats.passes_ms = passing.milliseconds();
  for (auto& [pass, function, block, text] : report.remarks) {
    compiled.remarks.push_back({std::string(pass), std::move(function), std::move(block), std::move(text)});
  }

  const Stopwatch writing;
  const wasm::WriteOptions how{options.engine.value_or(settings.engine_options()), options.jobs, has_weights};
  wasm::GeneratorStats generated;
  compiled.bytes = options.format == Format::Text ? wasm::write_text(module, how, generated)
                                                  : wasm::write_binary(module, how, generated);
  stats.write_ms = std::max(0.0, writing.milliseconds() - generated.structure_ms);
  stats.structure_ms = generated.structure_ms;
  stats.dispatchers = generated.dispatchers;
  stats.copied_blocks = generated.copied_blocks;
  return compiled;
}

}  // namespace reloop::builder
