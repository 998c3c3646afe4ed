// Gives a function with stack slots a frame on the stack in memory, which grows downwards.
#pragma once

#include "passes/pass.h"

namespace reloop::passes {

constexpr std::uint64_t aligned(std::uint64_t number, std::uint64_t alignment) {
  return (number + alignment - 1) / alignment * alignment;
}

struct StackRules {
  std::uint32_t pointer = 0;           // the global
  std::optional<std::uint32_t> limit;  // if set, a frame below this address traps
  bool sees_exceptions = false;        // whether a frame is released when an exception of a callee passes
  bool may_use_exnref = true;
  bool restores_when_caught = false;  // whether a callee may have left the pointer anywhere
};

// No less than what the slots of a fixed size take.
std::uint64_t most_frame_bytes(const ir::Body& body);

// Replaces the stack instructions, and releases the frame on every way out. Each slot becomes an
// `address.add` on the frame. Returns whether it has added a handler. Throws Failure.
bool build_frame(const ir::Module& module, const StackRules& rules, Editor& edit);

}  // namespace reloop::passes
