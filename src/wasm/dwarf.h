// The numbers of DWARF, the format of debug information, that its reader and its writer share. In a module,
// an address is an offset into the content of the code section.
#pragma once

#include <cstdint>

namespace reloop::wasm::dwarf {

enum class Tag : std::uint8_t {
  FormalParameter = 0x05,
  LexicalBlock = 0x0b,
  CompileUnit = 0x11,
  InlinedSubroutine = 0x1d,
  BaseType = 0x24,
  Subprogram = 0x2e,
  Variable = 0x34,
};

enum class Attribute : std::uint8_t {
  Location = 0x02,
  Name = 0x03,
  ByteSize = 0x0b,
  StatementList = 0x10,
  LowPc = 0x11,
  HighPc = 0x12,
  Language = 0x13,
  CompilationDirectory = 0x1b,
  Producer = 0x25,
  Encoding = 0x3e,
  Type = 0x49,
  Ranges = 0x55,
};

enum class Form : std::uint8_t {
  Address = 0x01,
  Data2 = 0x05,
  Data4 = 0x06,
  Data8 = 0x07,
  String = 0x08,
  Block = 0x09,
  Data1 = 0x0b,
  Flag = 0x0c,
  StringOffset = 0x0e,
  Unsigned = 0x0f,
  Reference4 = 0x13,
  SectionOffset = 0x17,
  Expression = 0x18,
  FlagPresent = 0x19,
  Data16 = 0x1e,
  LineStringOffset = 0x1f,
  ImplicitConstant = 0x21,
};

// The instructions of a line program. Those from its header's `opcode_base` on are special: each moves the
// address and the line, and adds a row.
enum class LineOp : std::uint8_t {
  Extended,
  Copy,
  AdvancePc,
  AdvanceLine,
  SetFile,
  SetColumn,
  ConstAddPc = 8,
  FixedAdvancePc,
};

enum class ExtendedLineOp : std::uint8_t { EndSequence = 1, SetAddress = 2 };

}  // namespace reloop::wasm::dwarf
