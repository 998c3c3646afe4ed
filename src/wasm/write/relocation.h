// A place in an object at which the linker writes an index or an address.
#pragma once

#include <cstdint>
#include <vector>

namespace reloop::wasm {

// By their numbers in WebAssembly's tool conventions.
enum class RelocationKind : std::uint8_t {
  FunctionIndex = 0,
  FunctionAddress = 1,  // as a signed LEB
  FunctionPointer = 2,  // as four bytes
  StaticAddress = 4,
  StaticPointer = 5,
  TypeIndex = 6,
  GlobalIndex = 7,
  FunctionOffset = 8,  // where its body is in the code section, for DWARF
  SectionOffset = 9,   // where this object's part of a DWARF section starts
  TagIndex = 10,
  TableIndex = 20,
};

struct Relocation {
  RelocationKind kind;
  std::uint32_t offset;
  std::uint32_t index;  // in the module's list of that kind; of a section, among those of DWARF
  std::int32_t addend = 0;
};

using Relocations = std::vector<Relocation>;

}  // namespace reloop::wasm
