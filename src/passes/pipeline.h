// Runs passes over a module in SSA form.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/module.h"

namespace reloop::passes {

struct PipelineOptions {
  int level = 1;                                   // -O0, -O1 or -O2
  std::optional<std::vector<std::string>> passes;  // exactly these, in place of the level's
  unsigned jobs = 0;
  bool verify_each = false;
  // If set, it sees the whole module after each pass.
  std::function<void(std::string_view pass, const ir::Module& module)> after_pass;
};

struct PassTime {
  std::string_view name;
  double ms = 0;
};

struct PipelineReport {
  std::vector<PassTime> times;
};

// Throws Failure.
PipelineReport run_pipeline(ir::Module& module, const PipelineOptions& options);

}  // namespace reloop::passes
