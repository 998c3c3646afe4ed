// An opcode with its immediates. Each accessor asserts that the opcode has that immediate.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "ir/opcode.h"
#include "reloop/engine.h"
#include "support/assert.h"
#include "support/list.h"

namespace reloop::ir {

// The lists of a module that an instruction can name an item of.
enum class Space : std::uint8_t { Function, Table, Memory, Global, Tag, Type, Element, Data };

inline constexpr unsigned kSpaceCount = static_cast<unsigned>(Space::Data) + 1;

// An item that an instruction names.
struct Reference {
  Space space;
  std::uint32_t index;
  bool is_hint = false;  // The instruction does the same without it, so it keeps nothing alive.

  bool operator==(const Reference&) const = default;
};

// The spaces of the indices that an immediate starts with, in the order of the binary format.
std::span<const Space> spaces_of(Immediate immediate);

struct MemArg {
  std::uint32_t memory = 0;
  std::uint64_t offset = 0;
  std::uint8_t align = 0;  // as a power of two
};

// The value of a v128.const, or the lane indices of a shuffle, as they lie in memory.
using Vector = std::array<std::uint8_t, 16>;

// A run of wasm::Code::tables or wasm::Code::clauses.
struct ListRun {
  std::uint32_t first;
  std::uint32_t count;
};

class Operation {
 public:
  Op op = Op::Nop;

  // With the indices that the opcode takes, if any, in the order of the binary format.
  static constexpr Operation of(Op op, std::uint32_t first = 0, std::uint32_t second = 0) {
    Operation made;
    made.op = op;
    made.words_ = {first, second, 0, 0};
    return made;
  }
  // A number. The bits of an i32 or an f32 must be zero-extended.
  static constexpr Operation of_bits(Op op, std::uint64_t bits) {
    return of(op, static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32));
  }
  static constexpr Operation of_type(Op op, Type type) { return of(op, static_cast<std::uint32_t>(type)); }
  static Operation of_vector(Op op, const Vector& vector);
  static constexpr Operation of_access(Op op, MemArg memarg) {
    Operation made = of_bits(op, memarg.offset);
    made.words_[kMemoryWord] = memarg.memory;
    made.align_ = memarg.align;
    return made;
  }

  // Of a constant: a number, zero-extended; the low half of a vector; nothing of meaning for a null.
  [[nodiscard]] std::uint64_t bits() const {
    RELOOP_ASSERT(is_constant(op));
    return low_half();
  }
  // Whether it is the constant that a fresh local holds.
  [[nodiscard]] bool is_zero() const {
    return op == Op::RefNull || (is_constant(op) && low_half() == 0 && high_half() == 0);
  }
  [[nodiscard]] Vector vector() const;

  [[nodiscard]] MemArg memarg() const {
    RELOOP_ASSERT(has_memarg(op));
    return {words_[kMemoryWord], low_half(), align_};
  }
  void set_offset(std::uint64_t offset) {
    RELOOP_ASSERT(has_memarg(op));
    words_[0] = static_cast<std::uint32_t>(offset);
    words_[1] = static_cast<std::uint32_t>(offset >> 32);
  }
  [[nodiscard]] std::uint8_t lane() const {
    RELOOP_ASSERT(has(Immediate::Lane) || has(Immediate::MemArgLane));
    return lane_;
  }
  void set_lane(std::uint8_t lane) { lane_ = lane; }

  [[nodiscard]] std::uint32_t function() const { return first_as(Immediate::Function); }
  [[nodiscard]] std::uint32_t global() const { return first_as(Immediate::Global); }
  // In variable form, a variable of the body. In stack code, a local.
  [[nodiscard]] std::uint32_t local() const { return first_as(Immediate::Local); }
  void set_local(std::uint32_t local) {
    RELOOP_ASSERT(has(Immediate::Local));
    words_[0] = local;
  }
  [[nodiscard]] std::uint32_t depth() const { return first_as(Immediate::Depth); }
  [[nodiscard]] std::uint32_t tag() const { return first_as(Immediate::Tag); }
  // Of a br_table, with the default last.
  [[nodiscard]] ListRun depths() const { return {first_as(Immediate::DepthTable), words_[1]}; }
  // Of a copy, these give the destination.
  [[nodiscard]] std::uint32_t memory() const {
    return has_memarg(op) ? words_[kMemoryWord] : index_in(Space::Memory);
  }
  [[nodiscard]] std::uint32_t table() const { return index_in(Space::Table); }
  [[nodiscard]] std::uint32_t source() const {
    RELOOP_ASSERT(has(Immediate::TwoTables) || has(Immediate::TwoMemories) || has(Immediate::TwoTypes));
    return words_[1];
  }
  [[nodiscard]] std::uint32_t type_index() const { return index_in(Space::Type); }
  void set_type_index(std::uint32_t type) {
    RELOOP_ASSERT(has(Immediate::Indirect));
    words_[0] = type;
  }
  [[nodiscard]] std::uint32_t field() const { return second_as(Immediate::Field); }
  // Of an array.new_fixed.
  [[nodiscard]] std::uint32_t length() const { return second_as(Immediate::TypeLength); }
  [[nodiscard]] std::uint32_t element() const { return index_in(Space::Element); }
  [[nodiscard]] std::uint32_t data() const { return index_in(Space::Data); }

  // The type of a null, a cast or a typed select, the result of a scope (Void for none), or the operand of a
  // drop.
  [[nodiscard]] Type named_type() const {
    RELOOP_ASSERT(has(Immediate::RefType) || has(Immediate::CastType) || has(Immediate::SelectType) ||
                  info(op).family == Family::Scope || op == Op::Drop || op == Op::Caught);
    return static_cast<Type>(words_[0]);
  }
  void set_named_type(Type type) { words_[0] = static_cast<std::uint32_t>(type); }

  // A block with several results states them as those of a type of the module.
  static constexpr Operation of_block(std::uint32_t type_index, std::uint32_t results) {
    Operation made = of(Op::Block, static_cast<std::uint32_t>(Type::Void), type_index);
    made.words_[2] = results;
    return made;
  }
  [[nodiscard]] std::optional<std::uint32_t> block_type_index() const {
    return op == Op::Block && words_[2] != 0 ? std::optional(words_[1]) : std::nullopt;
  }
  [[nodiscard]] std::uint32_t scope_results() const {
    if (block_type_index()) return words_[2];
    return named_type() == Type::Void ? 0 : 1;
  }

  static constexpr Operation of_try_table(ListRun clauses) {
    Operation made = of(Op::TryTable, static_cast<std::uint32_t>(Type::Void), clauses.first);
    made.words_[2] = clauses.count;
    return made;
  }
  [[nodiscard]] ListRun clauses() const {
    RELOOP_ASSERT(op == Op::TryTable);
    return {words_[1], words_[2]};
  }

  static constexpr Operation of_address(std::uint32_t static_index, std::int32_t addend) {
    return of(Op::Address, static_index, static_cast<std::uint32_t>(addend));
  }
  [[nodiscard]] std::uint32_t static_index() const { return first_as(Immediate::Static); }
  [[nodiscard]] std::int32_t addend() const {
    RELOOP_ASSERT(has(Immediate::Static));
    return static_cast<std::int32_t>(words_[1]);
  }
  // Both in bytes.
  [[nodiscard]] std::uint32_t slot_size() const { return first_as(Immediate::Slot); }
  [[nodiscard]] std::uint32_t slot_alignment() const {
    RELOOP_ASSERT(has(Immediate::Slot));
    return words_[1];
  }

  // Of an Op::Caught: which of the tag's values it is, or kWholeException for the exnref.
  static constexpr std::uint32_t kWholeException = kNone;
  [[nodiscard]] std::uint32_t payload_position() const {
    RELOOP_ASSERT(op == Op::Caught);
    return words_[1];
  }

  // Of an Op::Result: which result of its instruction it is.
  [[nodiscard]] std::uint32_t result_position() const {
    RELOOP_ASSERT(op == Op::Result);
    return words_[0];
  }

  // An indirect call may hint at the functions that it is likely to reach.
  static constexpr std::uint32_t kMostLikelyCallees = 2;
  [[nodiscard]] List<std::uint32_t, kMostLikelyCallees> likely_callees() const;
  void add_likely_callee(std::uint32_t function);
  // Whether an indirect call is what remains behind the guarded direct calls of `promote-indirect`.
  [[nodiscard]] bool is_last_resort() const { return has(Immediate::Indirect) && lane_ != 0; }
  void mark_as_last_resort() { lane_ = 1; }

  // Replaces each index that names an item of the module by `rename(reference)`, in the order of the binary
  // format. A hint may become kNone, which drops it. This is the one place that knows where indices lie.
  template <class Rename>
  void rename_references(const Rename& rename) {
    if (has_memarg(op)) words_[kMemoryWord] = rename(Reference{Space::Memory, words_[kMemoryWord]});
    std::uint32_t word = 0;
    for (const Space space : spaces_of(info(op).immediate)) {
      words_[word] = rename(Reference{space, words_[word]});
      ++word;
    }
    if (!has(Immediate::Indirect)) return;
    for (std::uint32_t& hint : std::span(words_).last(kMostLikelyCallees)) {
      if (hint != 0) hint = rename(Reference{Space::Function, hint - 1, true}) + 1;
    }
  }

  // Calls `visit(reference)` for all that it names.
  template <class Visit>
  void for_each_reference(const Visit& visit) const {
    Operation(*this).rename_references([&](Reference reference) {
      visit(reference);
      return reference.index;
    });
  }

  // All that tells two operations apart, as numbers to hash or to sort by.
  struct Key {
    std::uint32_t opcode_and_lane;
    std::uint8_t align;
    std::uint64_t low;
    std::uint64_t high;
  };
  [[nodiscard]] Key key() const {
    return {static_cast<std::uint32_t>(op) << 8 | lane_, align_, low_half(), high_half()};
  }

  bool operator==(const Operation& other) const {
    return op == other.op && low_half() == other.low_half() && align_ == other.align_ &&
           lane_ == other.lane_ && high_half() == other.high_half();
  }

 private:
  static constexpr unsigned kMemoryWord = 2;

  [[nodiscard]] bool has(Immediate immediate) const { return info(op).immediate == immediate; }
  [[nodiscard]] std::uint32_t first_as(Immediate immediate) const {
    RELOOP_ASSERT(has(immediate));
    return words_[0];
  }
  [[nodiscard]] std::uint32_t second_as(Immediate immediate) const {
    RELOOP_ASSERT(has(immediate));
    return words_[1];
  }
  [[nodiscard]] std::uint32_t index_in(Space space) const;
  [[nodiscard]] std::uint64_t low_half() const { return words_[0] | std::uint64_t{words_[1]} << 32; }
  [[nodiscard]] std::uint64_t high_half() const { return words_[2] | std::uint64_t{words_[3]} << 32; }

  std::uint8_t align_ = 0;
  std::uint8_t lane_ = 0;
  std::array<std::uint32_t, 4>
      words_{};  // The hints of an indirect call are last, each as its function plus 1.
};

}  // namespace reloop::ir
