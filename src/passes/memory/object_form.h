// What an object shares with the others that it is linked with, as clang's C ABI has it.
#pragma once

#include "ir/module.h"

namespace reloop::passes {

inline constexpr std::string_view kStackPointer = "__stack_pointer";

// Makes the memory and the first table imports of unknown size, and the start function the last constructor.
// Throws a Failure for what a linker cannot place.
void give_object_form(ir::Module& module);

}  // namespace reloop::passes
