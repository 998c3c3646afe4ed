// Checks a module against WebAssembly's rules and the invariants in ir/body.h. Each function throws a Failure
// for the first mistake, and takes near-linear time.
#pragma once

#include "ir/module.h"

namespace reloop::ir {

enum class Form : std::uint8_t { Ssa, Variables };

// One function that is not imported, in a module whose declarations are valid. The failure names the function
// and the block.
void verify_function(const Module& module, std::uint32_t function, Form form = Form::Ssa);

// Everything but the functions' bodies.
void verify_declarations(const Module& module);

// The declarations, then each body.
void verify_module(const Module& module, Form form = Form::Ssa);

// The parts of verify_declarations, for a reader that knows where each declaration stands in its input. What
// a declaration refers to must be in the module already.
void verify_initializer(const Module& module, std::span<const Operation> code, Type type);
void verify_function_type(const Module& module, std::uint32_t type);
void verify_table(const Module& module, const TableDecl& table);
void verify_tag(const Module& module, const Tag& tag);
void verify_memory(const Memory& memory);
void verify_global(const Module& module, std::uint32_t index);
void verify_element(const Module& module, const ElementSegment& segment);
void verify_data(const Module& module, const DataSegment& segment);
void verify_exports(const Module& module);
void verify_start(const Module& module);

}  // namespace reloop::ir
