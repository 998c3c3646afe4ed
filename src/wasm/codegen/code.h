// A function's body as WebAssembly instructions in stack order: what the code generator gives to the binary
// writer and to the text format.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/operation.h"
#include "ir/positions.h"
#include "reloop/engine.h"
#include "support/list.h"

namespace reloop::wasm {

// What an instruction was made for. One that only nests the code, or serves several origins, has none. For a
// debugger, origins are positions in the source, in place of blocks and edges.
class Origin {
 public:
  enum class Kind : std::uint8_t { None, Block, Edge, Dispatcher, Source };

  constexpr Origin() = default;
  static constexpr Origin block(BlockId block) { return {Kind::Block, block}; }
  // Edges are counted through the body's blocks, in their order.
  static constexpr Origin edge(EdgeId edge) { return {Kind::Edge, edge}; }
  static constexpr Origin dispatcher() { return {Kind::Dispatcher, 0}; }
  static constexpr Origin source(ir::Position position) {
    const auto number = static_cast<std::uint32_t>(position);
    return number >> (32 - kKindBits) == 0 ? Origin(Kind::Source, number) : Origin();
  }

  [[nodiscard]] constexpr Kind kind() const { return static_cast<Kind>(place_ & ((1U << kKindBits) - 1)); }
  [[nodiscard]] constexpr std::uint32_t id() const { return place_ >> kKindBits; }
  [[nodiscard]] constexpr ir::Position position() const {
    return kind() == Kind::Source ? ir::Position{id()} : ir::Position::None;
  }
  bool operator==(const Origin&) const = default;

 private:
  static constexpr unsigned kKindBits = 3;

  constexpr Origin(Kind kind, std::uint32_t id)
      : place_(id << kKindBits | static_cast<std::uint32_t>(kind)) {}

  std::uint32_t place_ = 0;  // one word, so that an instruction fits in 32 bytes
};

// Functions, globals, tables and types keep the numbers that they have in the ir::Module. A drop names its
// operand's type.
struct Instruction : ir::Operation {
  Origin origin;
  std::int16_t stack_change = 0;
  bool is_last_use = false;      // of a local.get: nothing reads this value from the local again
  bool is_only_use = false;      // of a local.get: nothing else reads this value from the local at all
  bool has_handlers = false;     // of a call: it may go to one of them
  std::optional<bool> is_taken;  // of an if or a br_if: what its weights expect
};

inline bool accesses_local(ir::Op op) { return ir::info(op).family == ir::Family::Local; }
inline bool opens_scope(ir::Op op) { return ir::info(op).family == ir::Family::Scope; }
inline bool only_nests(ir::Op op) {
  return op != ir::Op::If && (opens_scope(op) || ir::info(op).family == ir::Family::ArmEnd);
}

// Of a try_table.
struct Clause {
  std::uint32_t tag;  // or ir::kAnyTag
  bool has_ref;
  std::uint32_t depth;  // counted from outside the try_table
};

struct Local {
  ir::Type type;
  std::uint32_t variable;  // in ir::Body::variables, if it holds that variable alone; else kNone
};

struct Code {
  std::vector<Local> locals;          // the parameters first
  List<Instruction> instructions;     // without the last `end`
  std::vector<std::uint32_t> tables;  // the depths of br_table instructions
  std::vector<Clause> clauses;

  [[nodiscard]] std::span<const Clause> clauses_of(const Instruction& try_table) const {
    return std::span(clauses).subspan(try_table.clauses().first, try_table.clauses().count);
  }

  // How many scopes out each of an instruction's branches goes. Empty if it has none. A try_table counts as
  // open.
  [[nodiscard]] List<std::uint32_t, 1> depths_of(const Instruction& instruction) const {
    const ir::Immediate immediate = ir::info(instruction.op).immediate;
    if (immediate == ir::Immediate::Depth) return {instruction.depth()};
    List<std::uint32_t, 1> depths;
    if (immediate == ir::Immediate::DepthTable) {
      const auto first = tables.begin() + instruction.depths().first;
      depths.assign(first, first + instruction.depths().count);
    } else if (immediate == ir::Immediate::TryTable) {
      for (const Clause& clause : clauses_of(instruction)) depths.push_back(clause.depth + 1);
    }
    return depths;
  }
};

}  // namespace reloop::wasm
