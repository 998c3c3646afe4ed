// Runs passes over a module in SSA form.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/survey.h"
#include "passes/memory/layout.h"
#include "passes/pass.h"

namespace reloop::passes {

struct PipelineOptions {
  int level = 1;                  // -O0, -O1 or -O2
  bool counts_raw_bytes = false;  // at level 1: -Oz
  bool removes_unused_imports = false;
  std::optional<std::vector<std::string>> passes;  // exactly these, in place of the level's
  std::vector<std::string> skipped_passes;
  std::vector<std::string> no_inline;  // patterns for the names of the functions whose calls are kept
  unsigned jobs = 0;
  bool verify_each = false;
  bool remarks = false;
  LayoutOptions layout;
  // If set, the lowering passes follow, and prepare the bodies for a code generator with these options.
  std::optional<EngineOptions> lower_for;
  // If set, it sees the whole module after each pass.
  std::function<void(std::string_view pass, const ir::Module& module)> after_pass;
};

struct PassTime {
  std::string_view name;
  double ms = 0;  // summed over its runs, and over threads
};

struct PipelineReport {
  std::vector<PassTime> times;      // each pass that ran, once, but for the lowering passes
  std::vector<Remark> remarks;      // by run of a pass, then by function: the same for any number of jobs
  std::uint64_t dispatchers = 0;    // the shared switches and joined tables that lowering made
  std::vector<ir::Survey> surveys;  // of each function, as the passes have left it
};

// Throws Failure if no pass has that name. The message lists the names.
const Pass& pass_named(std::string_view name);

// Throws Failure. A caller that has the surveys of the functions saves it from making them.
PipelineReport run_pipeline(ir::Module& module, const PipelineOptions& options,
                            std::vector<ir::Survey> surveys = {});

// The lowering passes alone.
void lower(ir::Module& module, const EngineOptions& engine);

}  // namespace reloop::passes
