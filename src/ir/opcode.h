// The opcode table: everything that reading, type inference, the verifier, the passes, printing and writing
// know about an instruction. Its rows are in opcodes.def.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "ir/effects.h"
#include "ir/feature.h"
#include "ir/type.h"

namespace reloop::ir {

enum class Op : std::uint16_t {
#define RELOOP_OP(id, ...) id,
#include "ir/opcodes.def"
#undef RELOOP_OP
  Count,
};

// What follows an opcode in the binary format. ir/operation.h has an accessor for each part.
enum class Immediate : std::uint8_t {
  None,
  I32,
  I64,
  F32,
  F64,
  V128,
  Shuffle,
  Lane,
  MemArg,
  MemArgLane,
  Memory,
  TwoMemories,  // the destination, then the source
  Fence,        // one zero byte
  Global,
  Local,
  Function,
  Indirect,  // a type, then a table
  Table,
  TwoTables,  // the destination, then the source
  ElementTable,
  Element,
  DataMemory,
  Data,
  Type,
  Field,       // a type, then a field
  TypeLength,  // a type, then a number of elements
  TypeData,
  TypeElement,
  TwoTypes,    // the destination, then the source
  RefType,     // a heap type, for the nullable reference to it
  CastType,    // a heap type; the code tells whether the reference is nullable
  CastBranch,  // flags, a depth and two heap types
  Static,      // and a number to add to its address
  Slot,        // a size and an alignment
  SelectType,
  BlockType,
  Depth,
  DepthTable,
  Tag,
  TryTable,  // a block type and a list of clauses
};

enum class Family : std::uint8_t {
  Scope,       // block, loop, if and try_table
  ArmEnd,      // else and end
  Jump,        // the branches, return and unreachable
  Local,       // local.get, local.set and local.tee
  Plumbing,    // drop, and the IR's own parameters, further results and caught values
  Constant,    // a number, a vector or a null
  Call,        // tail calls too
  Throw,       // throw and throw_ref
  Load,        // of a scalar
  Store,       // of a scalar
  Comparison,  // of scalars, eqz too. It gives 0 or 1
  Arithmetic,  // on one or two scalars of the result's type
  Conversion,  // of one scalar
  Atomic,      // It counts as reading and writing memory, so that no access moves across it.
  Struct,      // It names the type of a struct.
  Array,       // It names the type of an array.
  Stack,       // It takes or gives back memory of the function's frame.
  Other,
};

// For which order of its two operands a comparison gives 1.
struct Relation {
  bool if_less = false;
  bool if_equal = false;
  bool if_greater = false;

  constexpr bool operator==(const Relation&) const = default;
};

struct OpInfo {
  std::string_view name;  // as in the text format
  std::uint8_t prefix;    // 0, or 0xfb to 0xfe
  std::uint16_t code;
  Immediate immediate;
  Family family;
  Feature feature;
  Effects effects;
  std::uint8_t width;  // of a memory access, in bytes; with Immediate::Lane, of a lane

  // A fixed signature. Without one (calls, select, globals, tables, references), see ir/typing.h.
  bool has_signature;
  bool has_addresses;  // in a memory or a table. The signature has them as i32, and typing_of as they are.
  std::uint8_t arity;
  std::array<Type, 3> params;
  Type result;

  bool is_structural;  // Terminators and variables do its job, so no line of code may have it.
  bool is_abstract;    // Lines of code have it, and WebAssembly does not.
  bool has_indices;    // It has an immediate that is no memory argument, and so may name an item.
  bool is_control;     // It opens or closes a scope, or may go elsewhere than to the next instruction.
  bool leaves;         // It never goes on to the next instruction.
  bool commutes;       // Float arithmetic does not: which NaN comes out may depend on the order.
  bool is_signed;
  bool shifts;   // or rotates
  bool is_slow;  // a division, a remainder or a root
  Relation relation;

  // The comparisons and arithmetic of i64 and f64 repeat those of i32 and f32, so one rule can serve both
  // widths. An opcode without such a twin is its own.
  Op narrow;
  Op wide;
  // The comparison that gives the opposite answer, and the one that gives the same answer for swapped
  // operands; or Nop. Of the floats' only eq and ne have an opposite: a NaN fails both lt and ge.
  Op negated;
  Op mirrored;
};

extern const std::array<OpInfo, static_cast<unsigned>(Op::Count)> kOpTable;
inline const OpInfo& info(Op op) { return kOpTable[static_cast<unsigned>(op)]; }

// Indexed by Op.
inline std::span<const OpInfo> all_ops() { return kOpTable; }
std::optional<Op> find_op(std::string_view name);

inline bool is_constant(Op op) { return info(op).family == Family::Constant; }
inline bool is_abstract(Op op) { return info(op).is_abstract; }
inline bool is_tail_call(Op op) { return info(op).family == Family::Call && info(op).leaves; }
inline bool has_memarg(Op op) {
  return info(op).immediate == Immediate::MemArg || info(op).immediate == Immediate::MemArgLane;
}

// Whether its first immediate, in the text format too, is the index of a type.
inline bool starts_with_type(Op op) {
  return info(op).family == Family::Struct || info(op).family == Family::Array ||
         info(op).immediate == Immediate::Type;
}

inline Op narrow(Op op) { return info(op).narrow; }
inline Op widen(Op op) { return info(op).wide; }
inline std::optional<Op> negated_comparison(Op op) {
  return info(op).negated == Op::Nop ? std::nullopt : std::optional(info(op).negated);
}

// The same call as a tail call, or as a plain one.
Op as_tail_call(Op call);
Op as_plain_call(Op call);

}  // namespace reloop::ir
