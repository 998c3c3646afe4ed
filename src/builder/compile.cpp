#include "builder/compile.h"

#include "ir/verify.h"
#include "service/job.h"
#include "support/failure.h"
#include "support/parallel.h"

namespace reloop::builder {
namespace {

void finish(const ModuleState& state, ir::Module& module, const service::Options& options) {
  ir::verify_declarations(module);
  parallel_for(state.functions.size(), options.pipeline.jobs,
               [&](std::size_t i) { state.functions[i].finish(module, options.keeps_named_locals()); });
}

service::Options service_options(const CompileOptions& given) {
  service::Options options;
  options.emit = given.format == Format::Text ? "wat" : given.format == Format::Object ? "object" : "wasm";
  options.pipeline.layout.stack_size = given.stack_size;
  options.pipeline.level = given.level;
  options.pipeline.counts_raw_bytes = given.fewest_bytes;
  options.pipeline.removes_unused_imports = given.remove_unused_imports;
  options.pipeline.passes = given.passes;
  options.pipeline.skipped_passes = given.skip_passes;
  options.pipeline.no_inline = given.no_inline;
  options.pipeline.jobs = given.jobs;
  options.pipeline.remarks = given.remarks;
  options.enabled = service::features_named(given.enable);
  options.disabled = service::features_named(given.disable);
  options.debug = given.debug;
  options.strip = given.strip;
  options.source_map = options.source_map_url = given.source_map_url;
  if (given.engine) {
    options.engine = *given.engine;
    options.growth_budget = given.engine->growth_budget;
  }
  return options;
}

// `module` is that of `state`, or a copy of it.
Compiled compile_in_place(const ModuleState& state, ir::Module module, const CompileOptions& options) {
  if (state.error) throw Failure(*state.error);
  const service::Request request{.options = service_options(options)};
  finish(state, module, request.options);
  if (options.level < 0 || options.level > 2)
    fail("the level is 0, 1 or 2, not " + std::to_string(options.level));
  Compiled compiled;
  CompileStats& stats = compiled.stats;
  for (const ir::Function& function : module.functions) {
    stats.functions += function.import ? 0 : 1;
    stats.blocks += function.body.blocks.size();
  }

  service::Response response;
  service::Job job{request, request.options, response};
  service::compile_module(job, module);

  compiled.bytes = std::move(response.output);
  compiled.source_map = std::move(response.source_map);
  compiled.warnings = std::move(response.warnings);
  for (passes::Remark& remark : response.remarks) {
    compiled.remarks.push_back({std::string(remark.pass), std::move(remark.function), std::move(remark.block),
                                std::move(remark.text)});
  }
  stats.dispatchers = response.stats.dispatchers;
  stats.copied_blocks = response.stats.copied_blocks;
  stats.passes_ms = response.stats.passes;
  stats.structure_ms = response.stats.structure;
  stats.write_ms = response.stats.write;
  return compiled;
}

}  // namespace

Compiled compile(const ModuleState& state, const CompileOptions& options) {
  return compile_in_place(state, state.module, options);
}

Compiled compile(ModuleState&& state, const CompileOptions& options) {
  return compile_in_place(state, std::move(state.module), options);
}

}  // namespace reloop::builder
