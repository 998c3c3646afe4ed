#pragma once

#include "builder/module_state.h"

namespace reloop::builder {

// Reads an instruction's name and immediates, and checks them against the module. Takes the entities that it
// names off the front of `operands`. Throws Failure.
ir::Operation parse_instruction(ModuleState& state, std::string_view text,
                                std::span<const Operand>& operands);

}  // namespace reloop::builder
