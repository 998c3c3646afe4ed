// Writes positions as DWARF 4: one compilation unit, with a line table and the name, extent and named locals
// of each function.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/positions.h"
#include "ir/type.h"
#include "wasm/write/relocation.h"

namespace reloop::wasm {

struct NamedLocal {
  std::string name;
  ir::Type type;  // a number
  std::uint32_t index;
  bool is_param;
};

struct MarkedFunction {
  std::uint32_t index;  // in the module
  std::string_view name;
  std::uint32_t address;  // of its body, after the length
  std::uint32_t size;
  std::span<const ir::Mark> marks;  // by offsets into the body. Without any, the function is left out
  std::span<const NamedLocal> locals;
};

struct DebugSection {
  std::string_view name;
  std::string bytes;
  Relocations relocations;  // for an object
};

// No sections, if no function has marks.
std::vector<DebugSection> write_line_table(const ir::Positions& positions,
                                           std::span<const MarkedFunction> functions);

}  // namespace reloop::wasm
