// The calls of reloop/reloop.h that compile a module.
#include "builder/compile.h"

#include "capi/convert.h"
#include "capi/module.h"

namespace reloop::capi {
namespace {

CompileOptions compile_options(const reloop_compile_options& given) {
  CompileOptions options{.level = given.level,
                         .jobs = given.jobs,
                         .format = given.text ? Format::Text : Format::Binary,
                         .remarks = given.remarks};
  if (given.object && given.text) fail("an object has no text format");
  if (given.object) options.format = Format::Object;
  if (given.stack_size != 0) options.stack_size = given.stack_size;
  const auto name_of = [](const char* name) { return std::string(text_of(name)); };
  if (given.passes != nullptr) options.passes = convert_each(given.passes, given.pass_count, name_of);
  options.enable = convert_each(given.enable, given.enable_count, name_of);
  options.disable = convert_each(given.disable, given.disable_count, name_of);
  options.skip_passes = convert_each(given.skip_passes, given.skip_pass_count, name_of);
  options.no_inline = convert_each(given.no_inline, given.no_inline_count, name_of);
  options.debug = given.debug;
  if (given.source_map_url != nullptr) options.source_map_url = given.source_map_url;
  options.strip = given.strip;
  options.fewest_bytes = given.fewest_bytes;
  options.remove_unused_imports = given.remove_unused_imports;
  if (given.engine != nullptr) options.engine = engine_options(*given.engine);
  return options;
}

reloop_compiled compile_module(reloop_module& module, const CompileOptions& options) {
  module.compiled = builder::compile(module.state, options);
  const auto& [bytes, stats, remarks, warnings, source_map] = module.compiled;
  module.remarks.clear();
  for (const auto& [pass, function, block, text] : remarks) {
    module.remarks.push_back(
        {pass.c_str(), function.c_str(), block ? block->c_str() : nullptr, text.c_str()});
  }
  module.warnings.clear();
  for (const std::string& warning : warnings) module.warnings.push_back(warning.c_str());
  return {bytes.c_str(),
          bytes.size(),
          {stats.functions, stats.blocks, stats.dispatchers, stats.copied_blocks, stats.passes_ms,
           stats.structure_ms, stats.write_ms},
          module.remarks.data(),
          module.remarks.size(),
          module.warnings.data(),
          module.warnings.size(),
          source_map.c_str()};
}

}  // namespace
}  // namespace reloop::capi

reloop_compile_options reloop_default_compile_options() { return {.level = reloop::CompileOptions().level}; }

const char* reloop_module_compile(reloop_module* module, const reloop_compile_options* options,
                                  reloop_compiled* compiled) {
  using namespace reloop::capi;
  if (compiled == nullptr) return "there is no result to fill";
  *compiled = {};
  if (module == nullptr) return "the module is NULL: out of memory?";
  const auto error = reloop::catch_failure([&] {
    *compiled = compile_module(*module, options ? compile_options(*options) : reloop::CompileOptions());
  });
  return report(error, module->message);
}
