#include "wasm/write/bodies.h"

#include "support/failure.h"
#include "support/parallel.h"
#include "support/schedule.h"

namespace reloop::wasm {

void generate_bodies(ir::Module& module, std::span<const std::uint32_t> functions,
                     const WriteOptions& options, GeneratorStats& stats,
                     const std::function<void(std::uint32_t, const Code&)>& write) {
  struct Worker {
    Generator generator;
    Code code;
  };
  const std::vector<std::uint32_t> order = large_jobs_first(size_of(functions), [&](std::uint32_t i) {
    const ir::Body& body = module.functions[functions[i]].body;
    return body.value_count() + body.blocks.size();
  });
  std::vector<GeneratorStats> each(functions.size());
  parallel_for(
      order.size(), options.jobs, [&] { return Worker{Generator(options.engine), {}}; },
      [&](Worker& worker, std::size_t job) {
        const std::uint32_t i = order[job];
        ir::Body& body = module.functions[functions[i]].body;
        body.prefetch();
        in_function(module.function_label(functions[i]), [&] {
          worker.generator.generate(module, functions[i], worker.code, each[i]);
          write(i, worker.code);
        });
        body = {};
      });
  for (const GeneratorStats& one : each) {
    stats.dispatchers += one.dispatchers;
    stats.copied_blocks += one.copied_blocks;
    stats.structure_ms += one.structure_ms;
  }
}

}  // namespace reloop::wasm
