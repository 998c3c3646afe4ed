// Writes positions as DWARF 4: one compilation unit, with a line table and the name and extent of each
// function.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/positions.h"

namespace reloop::wasm {

struct MarkedFunction {
  std::string_view name;
  std::uint32_t address;  // of its body, after the length
  std::uint32_t size;
  std::span<const ir::Mark> marks;  // by offsets into the body. Without any, the function is left out
};

// Four bytes that a linker must change.
struct DebugRelocation {
  enum class Kind : std::uint8_t { Function, Section };

  std::uint32_t offset;
  Kind kind;
  std::uint32_t target;  // among the functions that were given, or the sections that are returned
  std::uint32_t addend = 0;
};

struct DebugSection {
  std::string_view name;
  std::string bytes;
  std::vector<DebugRelocation> relocations;
};

// No sections, if no function has marks.
std::vector<DebugSection> write_line_table(const ir::Positions& positions,
                                           std::span<const MarkedFunction> functions);

}  // namespace reloop::wasm
