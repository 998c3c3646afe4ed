#include <algorithm>

#include "formats/read/profile_json.h"
#include "formats/write/cfg_writer.h"
#include "service/engine_limits.h"
#include "service/job.h"
#include "support/stopwatch.h"
#include "wasm/write/writer.h"

namespace reloop::service {

void compile(Job& job) {
  const Options& options = job.options;
  Response& response = job.response;
  const bool is_binary = options.emit.empty() || options.emit == "wasm";
  ir::Module module = job.read_module();
  if (options.profile) passes::apply_profile(module, formats::read_profile(*options.profile));
  if (options.instrument) passes::instrument(module);
  const bool has_weights = ir::has_weights(module);
  const std::optional<std::uint32_t> asked = job.chosen_function(module);
  const std::size_t own_exports = module.exports.size();
  const std::optional<std::size_t> pinned =
      asked && !is_binary ? std::optional(pin_function(module, *asked)) : std::nullopt;
  job.run_passes(module, asked);
  const std::optional<std::uint32_t> only =
      pinned ? std::optional(module.exports[*pinned].index) : std::nullopt;
  if (pinned) module.exports.resize(own_exports);

  job.announce("writing");
  const Stopwatch stopwatch;
  const wasm::WriteOptions write_options{options.engine_options(), options.pipeline.jobs, has_weights};
  wasm::GeneratorStats generated;
  if (is_binary) {
    check_bodies_can_fit(module);
    warn_of_module_limits(module, response.warnings);
    response.output = wasm::write_binary(module, write_options, generated);
    response.kind = OutputKind::Binary;
  } else if (options.emit == "wat") {
    response.output = wasm::write_text(module, write_options, generated, only);
  } else {
    response.output = formats::write_cfg(module, write_options.jobs, only);
  }
  response.stats.dispatchers = generated.dispatchers;
  response.stats.copied_blocks = generated.copied_blocks;
  response.stats.structure = generated.structure_ms;
  response.stats.write = std::max(0.0, stopwatch.milliseconds() - generated.structure_ms);
}

}  // namespace reloop::service
