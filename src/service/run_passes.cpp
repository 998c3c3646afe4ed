// Runs the passes, and logs what --print-after and --remarks ask to see of them.
#include <algorithm>

#include "formats/write/cfg_writer.h"
#include "service/job.h"
#include "support/stopwatch.h"

namespace reloop::service {
namespace {

void log_remark(const passes::Remark& remark, std::string& log) {
  log.append("remark: function ").append(quote(remark.function));
  if (remark.block) log.append(", block ").append(quote(*remark.block));
  log.append(": ").append(remark.pass).append(": ").append(remark.text).append("\n");
}

// Says what became of a function that `pass` took out of the module, from the remarks of all passes.
std::string describe_fate(const std::string& label, std::string_view pass,
                          const std::vector<passes::Remark>& remarks) {
  const std::string inlined = "inlined " + quote(label);
  const passes::Remark* first_inlining = nullptr;
  std::size_t inlinings = 0;
  std::string last_word = "removed";
  for (const passes::Remark& remark : remarks) {
    if (remark.pass == pass && remark.function == label && !remark.block) last_word = remark.text;
    if (remark.text.starts_with(inlined) && inlinings++ == 0) first_inlining = &remark;
  }
  std::string fate = "function " + quote(label) + " is not in the output: it was ";
  if (first_inlining != nullptr) {
    fate += "inlined into " + quote(first_inlining->function);
    if (inlinings > 1) fate += " and at " + std::to_string(inlinings - 1) + " more of its calls";
    fate += ", and then ";
  }
  // The remark may hold another function's name, which must not end a comment.
  std::replace_if(last_word.begin(), last_word.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return fate + last_word;
}

}  // namespace

std::optional<FollowedFunction> Job::run_passes(ir::Module& module, std::optional<std::uint32_t> followed,
                                                bool lowers) {
  announce("running passes");
  const std::uint32_t id = followed ? module.functions[*followed].id : kNone;
  const std::string label = followed ? module.function_label(*followed) : "";
  std::optional<std::uint32_t> position = followed;
  std::string_view removing_pass;
  const std::vector<std::string>& printed = options.print_after;
  const auto watch = [&](std::string_view pass, const ir::Module& current) {
    if (position) {
      position = current.find_function(id);
      if (!position) removing_pass = pass;
    }
    if (std::find(printed.begin(), printed.end(), pass) == printed.end()) return;
    response.log.append("// after ").append(pass).append("\n");
    response.log += followed && !position ? "// function " + quote(label) + " is gone\n"
                                          : formats::write_cfg(current, options.pipeline.jobs, position);
  };
  passes::PipelineOptions pipeline = options.pipeline;
  if (followed || !printed.empty()) pipeline.after_pass = watch;
  if (followed) pipeline.remarks = true;
  if (options.emit == "cfg") pipeline.layout.target = passes::Target::Cfg;
  if (options.emit == "object") pipeline.layout.target = passes::Target::Object;
  pipeline.layout.may_use_exnref =
      !options.disabled.has(ir::Feature::Exnref) && !options.disabled.has(ir::Feature::Exceptions);
  if (lowers) pipeline.lower_for = options.engine_options();

  const Stopwatch stopwatch;
  passes::PipelineReport report = passes::run_pipeline(module, pipeline, std::move(surveys));
  response.stats.passes = stopwatch.milliseconds();
  response.stats.dispatchers = report.dispatchers;
  response.stats.pass_times = std::move(report.times);
  surveys = std::move(report.surveys);

  std::optional<FollowedFunction> result;
  if (followed) result = {position, position ? "" : describe_fate(label, removing_pass, report.remarks)};
  if (!options.pipeline.remarks) return result;
  for (passes::Remark& remark : report.remarks) {
    if (followed && remark.function != label) continue;
    log_remark(remark, response.log);
    response.remarks.push_back(std::move(remark));
  }
  return result;
}

}  // namespace reloop::service
