// The numbers that the binary format gives to sections, types and flags. Opcodes are in ir/opcodes.def.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "ir/type.h"

namespace reloop::wasm {

inline constexpr std::string_view kPreamble("\0asm\1\0\0\0", 8);

enum class Section : std::uint8_t {
  Custom,
  Type,
  Import,
  Function,
  Table,
  Memory,
  Global,
  Export,
  Start,
  Element,
  Code,
  Data,
  DataCount,
  Tag,
};

inline constexpr std::array kSectionOrder = {
    Section::Type,      Section::Import, Section::Function, Section::Table, Section::Memory,
    Section::Tag,       Section::Global, Section::Export,   Section::Start, Section::Element,
    Section::DataCount, Section::Code,   Section::Data};

// The subsections of the name section.
enum class NameKind : std::uint8_t {
  Module = 0,
  Function = 1,
  Local = 2,
  Table = 5,
  Memory = 6,
  Global = 7,
  Element = 8,
  Data = 9,
  Tag = 11,
};

// Indexed by ir::Type. The last is the empty block type.
inline constexpr std::array<std::uint8_t, ir::kValueTypes + 1> kTypeCodes = {0x7f, 0x7e, 0x7d, 0x7c, 0x7b,
                                                                             0x70, 0x6f, 0x69, 0x40};
inline constexpr std::uint8_t kFunctionTypeCode = 0x60;

// The flags of a clause of try_table.
inline constexpr std::uint8_t kClauseHasRef = 1;
inline constexpr std::uint8_t kClauseCatchesAll = 2;

// The flags of limits.
inline constexpr std::uint8_t kHasMaximum = 1;
inline constexpr std::uint8_t kShared = 2;
inline constexpr std::uint8_t kIndex64 = 4;

// The flags of element and data segments.
inline constexpr std::uint8_t kNotActive = 1;
inline constexpr std::uint8_t kExplicitIndex = 2;  // with kNotActive, it marks a declarative segment
inline constexpr std::uint8_t kHasExpressions = 4;

}  // namespace reloop::wasm
