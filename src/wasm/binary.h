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
  Type = 4,
  Table = 5,
  Memory = 6,
  Global = 7,
  Element = 8,
  Data = 9,
  Field = 10,
  Tag = 11,
};

// Indexed by ir::Type. That of Void is the empty block type, and that of a reference is also its heap type's.
inline constexpr std::array<std::uint8_t, static_cast<unsigned>(ir::Type::UnknownRef)> kTypeCodes = {
    0x7f, 0x7e, 0x7d, 0x7c, 0x7b, 0x70, 0x6f, 0x69, 0x6e, 0x6d,
    0x6c, 0x6b, 0x6a, 0x71, 0x73, 0x72, 0x74, 0x40, 0x78, 0x77};
// A heap type follows these two.
inline constexpr std::uint8_t kNullableCode = 0x63;
inline constexpr std::uint8_t kNonNullCode = 0x64;
// Where a type's code or its index may stand. As a signed integer, a code is negative.
constexpr bool is_type_code(std::uint8_t first) { return first >= 0x40 && first < 0x80; }

// Indexed by ir::TypeKind.
inline constexpr std::array<std::uint8_t, 3> kTypeKindCodes = {0x60, 0x5f, 0x5e};
inline constexpr std::uint8_t kGroupCode = 0x4e;
inline constexpr std::uint8_t kFinalSubtypeCode = 0x4f;
inline constexpr std::uint8_t kOpenSubtypeCode = 0x50;

// It and a zero byte come before a table that has an initial value.
inline constexpr std::uint8_t kHasInitializer = 0x40;

// In the alignment of a memory argument, it says that the index of a memory follows.
inline constexpr std::uint8_t kNamesMemory = 64;

// The flags of br_on_cast.
inline constexpr std::uint8_t kSourceIsNullable = 1;
inline constexpr std::uint8_t kTargetIsNullable = 2;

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
