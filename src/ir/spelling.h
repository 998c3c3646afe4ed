// Immediates as WebAssembly's text format spells them.
#pragma once

#include <string>

#include "ir/operation.h"

namespace reloop::ir {

// The value of a constant, which reads back to the same bits: `-1`, `0.1`, `-inf`, `nan:0x1`, `i32x4 0x0
// ...`, or `func` for a null reference.
std::string spell_constant(const Operation& constant);

// Such as ` (param i32 f64)`, with its space; nothing for no types.
std::string spell_types(const char* keyword, std::span<const Type> types);

// Appends the immediates that need no module to spell, each after a space: constants, offsets, alignments and
// lanes. Indices are left to the caller.
void append_plain_immediates(std::string& text, const Operation& operation);

}  // namespace reloop::ir
