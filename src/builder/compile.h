#pragma once

#include "builder/module_state.h"

namespace reloop::builder {

// Checks a copy of the module, runs the passes on it and writes it. Throws Failure.
Compiled compile(const ModuleState& state, const CompileOptions& options);
// The same with the module itself, after which `state` is good for nothing.
Compiled compile(ModuleState&& state, const CompileOptions& options);

}  // namespace reloop::builder
