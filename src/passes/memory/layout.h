// Turns statics, addresses and stack slots into WebAssembly. It runs early, so that the passes after it see
// plain instructions: numbers for a module, and for an object nothing abstract but `address`.
#pragma once

#include "passes/pass.h"

namespace reloop::passes {

enum class Target : std::uint8_t {
  Module,  // everything gets its place
  Object,  // the linker will choose the places
  Cfg,     // nothing is laid out
};

struct LayoutOptions {
  Target target = Target::Module;
  std::optional<std::uint32_t> stack_size;
  bool may_use_exnref = true;  // to release a frame when an exception passes
};

// Runs before every pass, and returns whether there is anything to lay out. It moves each stack slot to its
// function's entry, which no pass copies, and gives an object the linker's memory and table.
bool prepare_layout(const ModuleContext& context, Target target);

// With `drops_functions`, a pass will remove the functions that nothing uses, so their statics go too.
// Throws Failure.
void lay_out(const ModuleContext& context, const LayoutOptions& options, bool drops_functions);

}  // namespace reloop::passes
