// Runs the passes, and logs what --print-after and --remarks ask to see of them.
#include <algorithm>

#include "formats/write/cfg_writer.h"
#include "service/job.h"
#include "support/stopwatch.h"

namespace reloop::service {
namespace {

// `shown` is the export of the one function to log.
passes::PipelineReport run_and_log(const Job& job, ir::Module& module, std::optional<std::size_t> shown) {
  const auto function_in = [&](const ir::Module& current) {
    return shown ? std::optional(current.exports[*shown].index) : std::nullopt;
  };
  const std::string label = shown ? module.function_label(module.exports[*shown].index) : "";
  std::string& log = job.response.log;
  passes::PipelineOptions pipeline = job.options.pipeline;
  const std::vector<std::string>& printed = job.options.print_after;
  if (!printed.empty()) {
    pipeline.after_pass = [&](std::string_view pass, const ir::Module& current) {
      if (std::find(printed.begin(), printed.end(), pass) == printed.end()) return;
      log.append("// after ").append(pass).append("\n");
      log += formats::write_cfg(current, pipeline.jobs, function_in(current));
    };
  }
  passes::PipelineReport report = passes::run_pipeline(module, pipeline);
  for (const passes::Remark& remark : report.remarks) {
    if (shown && remark.function != label) continue;
    log.append("remark: function ").append(quote(remark.function));
    if (remark.block) log.append(", block ").append(quote(*remark.block));
    log.append(": ").append(remark.pass).append(": ").append(remark.text).append("\n");
  }
  return report;
}

}  // namespace

std::size_t pin_function(ir::Module& module, std::uint32_t function) {
  for (std::size_t i = 0; i < module.exports.size(); ++i) {
    if (module.exports[i].kind == ir::EntityKind::Function && module.exports[i].index == function) return i;
  }
  module.exports.push_back({"(shown by --function)", ir::EntityKind::Function, function});
  return module.exports.size() - 1;
}

void Job::run_passes(ir::Module& module, std::optional<std::uint32_t> logged) {
  announce("running passes");
  if (logged && (options.pipeline.remarks || !options.print_after.empty())) {
    // On a copy, as the export and the names that keep track of the function must not reach the output.
    ir::Module copy = module;
    for (std::uint32_t i = 0; i < copy.functions.size(); ++i) copy.functions[i].name = copy.function_label(i);
    run_and_log(*this, copy, pin_function(copy, *logged));
  }
  const Stopwatch stopwatch;
  response.stats.pass_times =
      (logged ? passes::run_pipeline(module, options.pipeline) : run_and_log(*this, module, std::nullopt))
          .times;
  response.stats.passes = stopwatch.milliseconds();
}

}  // namespace reloop::service
