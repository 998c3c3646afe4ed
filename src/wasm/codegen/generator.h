// From an SSA body to stack code: stack form, locals, the engine's plan, and peepholes.
#pragma once

#include <memory>

#include "ir/module.h"
#include "wasm/codegen/code.h"

namespace reloop::wasm {

struct GeneratorStats {
  std::uint64_t dispatchers = 0;
  std::uint64_t copied_blocks = 0;
  double structure_ms = 0;
};

// Keeps its buffers from function to function. Use one per thread.
class Generator {
 public:
  explicit Generator(const EngineOptions& options);
  Generator(Generator&& other) noexcept;
  ~Generator();

  // Fills `code` with that of the function at `index`, and adds to `stats`. The lowering passes must have run
  // on the body. Throws Failure if the engine refuses the graph, or the function needs more locals than
  // engines allow.
  void generate(const ir::Module& module, std::uint32_t index, Code& code, GeneratorStats& stats);
  // What the engine was given for the last body. Its blocks have the body's numbers.
  [[nodiscard]] const Graph& graph() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace reloop::wasm
