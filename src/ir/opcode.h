// The opcode table: everything that reading, type inference, the verifier, the passes, printing and writing
// know about an instruction. Its rows are in opcodes.def.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "ir/type.h"

namespace reloop::ir {

enum class Op : std::uint16_t {
#define RELOOP_OP(id, ...) id,
#include "ir/opcodes.def"
#undef RELOOP_OP
};

// Which fields of an Operation an opcode uses.
enum class Immediate : std::uint8_t {
  None,
  I32,           // bits(), zero-extended
  I64,           // bits()
  F32,           // bits(), zero-extended
  F64,           // bits()
  V128,          // words, little-endian
  Shuffle,       // words: 16 lane indices, little-endian
  Lane,          // lane
  MemArg,        // align; index() is the offset
  MemArgLane,    // those, and lane
  Memory,        // nothing: one zero byte in the binary format
  TwoMemories,   // nothing: two zero bytes
  Fence,         // nothing: one zero byte, and no memory is needed
  Global,        // index()
  Local,         // index()
  Function,      // index()
  Indirect,      // index() is the type, second() the table
  Table,         // index()
  TwoTables,     // index() is the destination, second() the source
  ElementTable,  // index() is the element segment, second() the table
  Element,       // index()
  DataMemory,    // index() is the data segment
  Data,          // index()
  RefType,       // index() is a Type
  SelectType,    // index() is a Type
  BlockType,     // index() is a Type, Void for none
  Depth,         // index()
  DepthTable,    // index() is the first depth in wasm::Code::tables, second() their number with the default
};

// What an instruction may observe or change besides its operands and results. "Memory" includes its size and
// the data segments; "table" includes the element segments. A call has every effect.
using Effects = std::uint8_t;
inline constexpr Effects kPure = 0;
inline constexpr Effects kTraps = 1;
inline constexpr Effects kReadsMemory = 2;
inline constexpr Effects kReadsGlobal = 4;
inline constexpr Effects kReadsTable = 8;
inline constexpr Effects kWritesMemory = 16;
inline constexpr Effects kWritesGlobal = 32;
inline constexpr Effects kWritesTable = 64;
inline constexpr Effects kReads = kReadsMemory | kReadsGlobal | kReadsTable;
inline constexpr Effects kWrites = kWritesMemory | kWritesGlobal | kWritesTable;
inline constexpr Effects kEveryEffect = kTraps | kReads | kWrites;

// The reads whose outcome the writes among `effects` may change.
constexpr Effects reads_changed_by(Effects effects) { return (effects & kWrites) >> 3; }

struct OpInfo {
  std::string_view name;  // as in the text format
  std::uint8_t prefix;    // 0, 0xfc, 0xfd or 0xfe
  std::uint8_t code;
  Immediate immediate;
  // A fixed signature. Without one (calls, select, globals, tables, references), see ir/typing.h.
  bool has_signature;
  std::uint8_t arity;
  std::array<Type, 3> params;
  Type result;
  Effects effects;
  std::uint8_t width;  // of a memory access, in bytes; with Immediate::Lane, of a lane
  bool commutes;       // integers only: which NaN comes out may depend on the order
  bool is_atomic;      // it also reads and writes memory, so nothing moves across it
  bool is_structural;  // control flow, drop, local.* and the IR's own ops: not allowed in a line of code
};

extern const OpInfo kOpTable[];
inline const OpInfo& info(Op op) { return kOpTable[static_cast<unsigned>(op)]; }

// Indexed by Op.
std::span<const OpInfo> all_ops();
std::optional<Op> find_op(std::string_view name);

// An opcode with its immediates.
struct Operation {
  Op op = Op::Nop;
  std::uint8_t align = 0;  // as a power of two
  std::uint8_t lane = 0;
  std::array<std::uint32_t, 4> words{};

  static constexpr Operation of(Op op, std::uint32_t index = 0, std::uint32_t second = 0) {
    return {op, 0, 0, {index, second, 0, 0}};
  }
  static constexpr Operation of_bits(Op op, std::uint64_t bits) {
    return of(op, static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32));
  }

  [[nodiscard]] constexpr std::uint32_t index() const { return words[0]; }
  [[nodiscard]] constexpr std::uint32_t second() const { return words[1]; }
  [[nodiscard]] constexpr std::uint64_t bits() const { return words[0] | std::uint64_t{words[1]} << 32; }

  constexpr bool operator==(const Operation& other) const {
    return op == other.op && bits() == other.bits() && align == other.align && lane == other.lane &&
           words[2] == other.words[2] && words[3] == other.words[3];
  }
};

constexpr bool is_constant(Op op) { return op >= Op::I32Const && op <= Op::RefNull; }

}  // namespace reloop::ir
