// The little of DWARF that a line table depends on: its strings, and the directory that its paths start from.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "wasm/read/cursor.h"

namespace reloop::wasm {

// The contents of a module's sections .debug_*. One that is missing is empty.
struct DebugSections {
  std::string_view line, line_strings, info, abbreviations, strings;

  // Keeps the section if it is one of those. False unless it serves only those.
  bool add(std::string_view name, std::string_view content);
};

// No file system has a longer path. Many entries may name one string, so the search for its end must be
// short.
inline constexpr std::size_t kMaxPathBytes = 32'767;

// These throw Failure.

// An integer of up to eight bytes, little-endian.
std::uint64_t read_fixed(Cursor& in, std::size_t size);
// A text that ends with a zero byte.
std::string_view read_c_string(Cursor& in);
// Four bytes of length, and that many bytes.
Cursor read_dwarf_unit(Cursor& in);

struct FormValue {
  std::uint64_t number = 0;
  std::string_view text;
};
FormValue read_form(Cursor& in, std::uint32_t form, const DebugSections& sections, unsigned address_bytes);

struct DebugInfo {
  std::map<std::uint64_t, std::string_view>
      directories;           // of the line tables before DWARF 5, by their offsets
  std::string beyond_lines;  // what else it describes, as "variables and types"; empty if nothing
};

// Does not throw: of damaged sections, it gives what comes before the damage.
DebugInfo read_debug_info(const DebugSections& sections);

}  // namespace reloop::wasm
