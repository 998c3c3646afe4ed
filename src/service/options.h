// The options of every command, in one table that the command line, its manual and requests all read.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/read/outline.h"
#include "ir/ssa.h"
#include "passes/pipeline.h"

namespace reloop::service {

struct Options {
  std::string emit;  // empty for the command's default
  std::string show = "loops";
  bool json = false;
  // Of JavaScript. The first two hold patterns for functions' names.
  std::vector<std::string> async_functions;
  std::vector<std::string> generators;
  bool block_ids = false;
  std::optional<std::string> function;
  passes::PipelineOptions pipeline;  // its `jobs` and `verify_each` hold for every stage
  std::vector<std::string> print_after;
  EngineOptions engine;
  std::optional<float> growth_budget;  // if not given, the -O level decides
  ir::Features enabled;
  ir::Features disabled;
  bool instrument = false;
  std::optional<std::string>
      profile;  // its text; the command line holds the file's path here until it reads it
  bool debug = false;
  bool strip = false;
  std::optional<std::string> source_map;  // the name of the file that the caller will give it
  std::optional<std::string> source_map_url;
  std::optional<std::string> input_source_map;  // its text, or its path, as for `profile`
  bool stats = false;
  std::uint32_t max_input_bytes = 500'000'000;
  std::uint32_t max_depth = 64;
  formats::GraphLimits limits;
  std::uint32_t max_merges = ir::kMaxMerges;
  std::uint32_t max_listing_bytes = 1U << 29;

  [[nodiscard]] EngineOptions engine_options() const;
  // Whether the module is to be read for a debugger: see ir/named_locals.h.
  [[nodiscard]] bool keeps_named_locals() const {
    return debug && pipeline.level == 0 && !pipeline.passes && emit != "cfg";
  }
};

struct Option {
  std::string_view name;
  std::string_view commands;  // those that take it, separated by spaces; empty for all
  // Empty for a flag. Choices are separated by '|'; anything else is a placeholder for the help.
  std::string_view value;
  std::string_view help;
  void (*set)(Options& options, std::string_view value);  // a flag gets "true" or "false"
  bool may_repeat = false;                                // each value adds to those before it

  [[nodiscard]] bool belongs_to(std::string_view command) const;
  [[nodiscard]] std::vector<std::string_view> choices() const;
  // Throws a Failure that names the option, if the value is wrong.
  void apply(Options& options, std::string_view text) const;
};

std::span<const Option> all_options();

// Throws a Failure for a name that no feature has.
ir::Features features_named(std::span<const std::string> names);

}  // namespace reloop::service
