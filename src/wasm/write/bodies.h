// Runs the code generator over a module's functions in parallel, for both writers.
#pragma once

#include <functional>
#include <span>

#include "wasm/write/writer.h"

namespace reloop::wasm {

// Calls `write(i, code)`, from any thread, with the code of each `functions[i]`, and then frees its body. A
// Failure names the function.
void generate_bodies(ir::Module& module, std::span<const std::uint32_t> functions,
                     const WriteOptions& options, GeneratorStats& stats,
                     const std::function<void(std::uint32_t, const Code&)>& write);

// Empty if the local has none.
inline std::string_view local_name(const ir::Body& body, const Local& local) {
  return local.variable == kNone ? std::string_view() : body.variables[local.variable].name;
}

}  // namespace reloop::wasm
