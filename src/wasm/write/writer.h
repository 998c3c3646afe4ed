// Writes a module in SSA form in the binary or the text format. Both throw Failure, and use up the bodies.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "ir/module.h"
#include "ir/survey.h"
#include "wasm/codegen/generator.h"

namespace reloop::wasm {

struct WriteOptions {
  EngineOptions engine;
  unsigned jobs = 0;
  bool branch_hints = false;  // the text format shows them as comments
  bool is_object = false;     // for a linker; the passes must have had Target::Object
  // Those of all functions, if the caller has them. That spares the writer a walk of every body.
  std::span<const ir::Survey> surveys;
};

// If `marks` is not null, it gets the positions of the code, by offsets into the result.
std::string write_binary(ir::Module& module, const WriteOptions& options, GeneratorStats& stats,
                         std::vector<ir::Mark>* marks = nullptr);

// With `only`, the text of that one function.
std::string write_text(ir::Module& module, const WriteOptions& options, GeneratorStats& stats,
                       std::optional<std::uint32_t> only = std::nullopt);

}  // namespace reloop::wasm
