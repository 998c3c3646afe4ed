// What CFG JSON has for statics and their addresses. All of it throws Failure.
#pragma once

#include <array>

#include "formats/read/document.h"
#include "formats/read/line.h"

namespace reloop::formats {

// Indexed by ir::Visibility.
inline constexpr std::array<std::string_view, 3> kVisibilities = {"default", "hidden", "exported"};

// From `NAME` or `NAME+N`, where the name is that of a static or a function.
ir::Operation parse_address(Json source, std::string_view word, const ModuleNames& names);
// An address may lie just behind its static, and no further.
void check_addend(Json source, const ir::Module& module, const ir::Operation& address);

// Fills the pointers of the module's statics, and checks each static.
void read_pointers(const Document& document, ir::Module& module, const ModuleNames& names);

// A document that leaves addresses to reloop or a linker need declare neither a memory nor a table.
void add_implied_declarations(const Document& document, bool is_for_object, ir::Module& module,
                              ModuleNames& names);

}  // namespace reloop::formats
