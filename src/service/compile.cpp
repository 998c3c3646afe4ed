// The driver: from a module in SSA form, through the passes, to its output.
#include <algorithm>

#include "formats/json_text.h"
#include "formats/read/profile_json.h"
#include "formats/write/cfg_writer.h"
#include "ir/features_used.h"
#include "ir/function_lists.h"
#include "ir/named_locals.h"
#include "service/debug_options.h"
#include "service/engine_limits.h"
#include "service/job.h"
#include "service/segment_warnings.h"
#include "support/parallel.h"
#include "support/stopwatch.h"
#include "wasm/write/writer.h"

namespace reloop::service {
namespace {

void warn_of_unlisted_functions(const ir::Module& module, std::size_t input_functions,
                                std::vector<std::string>& warnings) {
  const ir::SectionRenumbering renumbering(module);
  for (const ir::CustomSection& section : module.custom_sections) {
    const std::vector<std::uint32_t> ids = ir::listed_functions(section);
    const auto gone = std::count_if(ids.begin(), ids.end(), [&](std::uint32_t id) {
      return id < input_functions && !renumbering.has_function(id);
    });
    if (gone == 0) continue;
    warnings.push_back("the custom section " + quote(section.name) + " loses " + std::to_string(gone) +
                       " of its functions, which the passes inlined, merged or removed");
  }
}

// With `only`, a text output has that function alone.
void write_module(Job& job, ir::Module& module, bool has_weights, std::optional<std::uint32_t> only) {
  const Options& options = job.options;
  Response& response = job.response;
  job.announce("writing");
  const Stopwatch stopwatch;
  wasm::WriteOptions write_options{options.engine_options(), options.pipeline.jobs, has_weights};
  write_options.is_object = options.emit == "object";
  write_options.surveys = job.surveys;
  wasm::GeneratorStats generated;
  if (options.emit == "wat") {
    response.output = wasm::write_text(module, write_options, generated, only);
  } else if (options.emit == "cfg") {
    response.output = formats::write_cfg(module, write_options.jobs, only);
  } else {
    check_bodies_can_fit(module);
    warn_of_module_limits(module, response.warnings);
    link_source_map(options, module);
    std::vector<ir::Mark> marks;
    response.output =
        wasm::write_binary(module, write_options, generated, options.source_map ? &marks : nullptr);
    if (options.source_map) response.source_map = source_map_of(module.positions, marks);
    response.kind = OutputKind::Binary;
  }
  response.stats.dispatchers += generated.dispatchers;
  response.stats.copied_blocks = generated.copied_blocks;
  response.stats.structure = generated.structure_ms;
  response.stats.write = std::max(0.0, stopwatch.milliseconds() - generated.structure_ms);
}

// In place of a function that is gone, a text that is valid in the format, and says so.
void write_absence(Job& job, const std::string& fate) {
  job.response.warnings.push_back(fate + "; -O0 shows it as it was read");
  job.response.output =
      job.options.emit == "wat"
          ? ";; " + fate + "\n"
          : "{\"version\": 1, \"comment\": " + formats::json_string(fate) + ", \"functions\": []}\n";
}

}  // namespace

void compile_module(Job& job, ir::Module& module) {
  const Options& options = job.options;
  choose_debugging(job, module);
  const ir::Features given = job.has_binary_input() ? ir::Features() : ir::kWasm2;
  ir::Census census = job.census ? std::move(*job.census) : ir::take_census(module, options.pipeline.jobs);
  ir::choose_features(module, {given, options.enabled, options.disabled}, census.features);
  if (options.emit == "object" && options.pipeline.layout.stack_size)
    fail("the linker chooses the size of an object's stack: give wasm-ld -z stack-size=N");
  job.warn(find_misplaced_segments(module));
  if (options.profile) passes::apply_profile(module, formats::read_profile(*options.profile));
  if (options.instrument) passes::instrument(module);
  if (options.profile || options.instrument) census = ir::take_census(module, options.pipeline.jobs);
  const bool has_weights = census.has_weights();
  job.surveys = std::move(census.surveys);
  const std::size_t input_functions = module.functions.size();
  const std::optional<FollowedFunction> shown =
      job.run_passes(module, job.chosen_function(module), options.emit != "cfg");
  if (options.strip) strip(module);
  warn_of_unlisted_functions(module, input_functions, job.response.warnings);
  const bool is_text = options.emit == "wat" || options.emit == "cfg";
  if (shown && !shown->position && is_text) return write_absence(job, shown->fate);
  write_module(job, module, has_weights, shown ? shown->position : std::nullopt);
}

void compile(Job& job) {
  const Options& options = job.options;
  ir::Module module = job.read_module(options.keeps_named_locals());
  parallel_for(options.keeps_named_locals() ? module.functions.size() : 0, options.pipeline.jobs,
               [&](std::uint32_t i) {
                 if (module.functions[i].import) return;
                 in_function(module.function_label(i), [&] {
                   ir::build_ssa_around_named_locals(module.functions[i].body, options.max_merges);
                 });
               });
  compile_module(job, module);
}

}  // namespace reloop::service
