#include "service/job.h"

#include <algorithm>

#include "formats/literals.h"
#include "formats/read/cfg_reader.h"
#include "formats/read/declaration_sources.h"
#include "formats/read/source_map_reader.h"
#include "ir/verify.h"
#include "support/stopwatch.h"
#include "wasm/read/reader.h"

namespace reloop::service {

ParsedInput::ParsedInput(std::string_view text, formats::Json parsed, const Options& options)
    : json_(parsed ? nullptr : std::make_unique<formats::JsonDocument>(text, options.max_depth)),
      document_(formats::read_document(parsed ? parsed : json_->root())) {}

bool Job::has_binary_input() const { return !request.document && wasm::has_magic_number(request.input); }

void Job::announce(std::string_view stage) const {
  if (request.on_stage) request.on_stage(stage);
}

ir::Module Job::read_module(bool keep_variables) {
  announce("reading");
  const Stopwatch stopwatch;
  const unsigned jobs = options.pipeline.jobs;
  Stats& stats = response.stats;
  ir::Module module;
  if (has_binary_input()) {
    wasm::ReadOptions reading{jobs, keep_variables, options.max_merges};
    if (options.input_source_map)
      reading.source_map = formats::read_source_map(*options.input_source_map, request.input.size());
    reading.reads_line_table = !options.strip || options.source_map;
    reading.warns_of_dropped_sections = !options.strip;
    if (!keep_variables) reading.census = &census;
    module = wasm::read_module(request.input, std::move(reading), response.warnings);
    for (const ir::Function& function : module.functions) stats.blocks += function.body.blocks.size();
  } else {
    std::optional<ParsedInput> input(std::in_place, request.input, request.document, options);
    const auto release = [&](std::uint64_t blocks) {
      stats.blocks += blocks;
      input.reset();
    };
    module = formats::read_cfg(input->document(), {jobs, keep_variables, options.limits, options.max_merges,
                                                   release, options.emit == "object"});
  }
  for (const ir::Function& function : module.functions) stats.functions += function.import ? 0 : 1;
  stats.read = stopwatch.milliseconds();
  if (options.pipeline.verify_each)
    ir::verify_module(module, keep_variables ? ir::Form::Variables : ir::Form::Ssa);
  return module;
}

void Job::warn(std::vector<Error> findings) {
  if (!has_binary_input()) formats::place_errors(request.input, findings);
  for (const Error& finding : findings) response.warnings.push_back(finding.message());
}

void Job::warn_of_keys(const formats::Document& document) { warn(formats::find_key_mistakes(document)); }

std::optional<std::uint32_t> Job::chosen_function(const ir::Module& module) const {
  if (!options.function) return std::nullopt;
  std::vector<std::string> labels;
  labels.reserve(module.functions.size());
  for (std::uint32_t i = 0; i < module.functions.size(); ++i) {
    labels.push_back(module.functions[i].import ? "" : module.function_label(i));
  }
  // A module without a name section still names what it exports.
  if (std::find(labels.begin(), labels.end(), *options.function) == labels.end()) {
    for (const ir::Export& one : module.exports) {
      if (one.kind == ir::EntityKind::Function && one.name == *options.function && !labels[one.index].empty())
        return one.index;
    }
  }
  return chosen_function(std::vector<std::string_view>(labels.begin(), labels.end()));
}

std::optional<std::uint32_t> Job::chosen_function(const formats::Document& document) const {
  std::vector<std::string_view> labels;
  labels.reserve(document.functions.size());
  for (const formats::FunctionSource& function : document.functions) {
    labels.push_back(function.blocks ? std::string_view(function.label) : std::string_view());
  }
  return chosen_function(labels);
}

std::optional<std::uint32_t> Job::chosen_function(std::span<const std::string_view> labels) const {
  if (!options.function) return std::nullopt;
  const std::string& name = *options.function;
  std::uint64_t index =
      name.empty() ? labels.size() : std::find(labels.begin(), labels.end(), name) - labels.begin();
  if (index == labels.size() && formats::is_digits(name)) {
    index = formats::parse_integer(name).value_or(formats::Integer{false, index}).magnitude;
  }
  if (index < labels.size()) {
    if (labels[index].empty()) fail("function " + std::to_string(index) + " is imported, and has no blocks");
    return static_cast<std::uint32_t>(index);
  }
  throw Failure(Error{.cause = "no function with blocks is called " + quote(name),
                      .word = name,
                      .suggestion = std::string(formats::nearest(name, labels))});
}

}  // namespace reloop::service
