// Reads and validates a module in the binary format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/census.h"
#include "ir/module.h"
#include "ir/ssa.h"

namespace reloop::wasm {

struct ReadOptions {
  unsigned jobs = 0;
  bool keep_variables = false;  // leave the bodies in variable form
  std::uint32_t max_merges = ir::kMaxMerges;
  std::optional<ir::MarkedOffsets> source_map;  // if given, its positions stand in for those of a line table
  bool reads_line_table = true;
  bool warns_of_dropped_sections = true;
  std::optional<ir::Census>* census = nullptr;  // if given, it is taken as the bodies are read
};

inline bool has_magic_number(std::string_view bytes) {
  return bytes.starts_with(std::string_view("\0asm", 4));
}

// Throws Failure. Adds a warning for each part of the module that it has to drop.
ir::Module read_module(std::string_view bytes, ReadOptions options, std::vector<std::string>& warnings);

}  // namespace reloop::wasm
