// A function's body as WebAssembly instructions in stack order: what the code generator gives to the binary
// writer and to the text format.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/opcode.h"
#include "reloop/engine.h"
#include "support/list.h"

namespace reloop::wasm {

// Functions, globals, tables and types keep the numbers that they have in the ir::Module. A drop holds its
// operand's type in index().
struct Instruction : ir::Operation {
  BlockId origin = kNone;  // the block of the body that it came from
  std::int16_t stack_change = 0;
  bool is_last_use = false;      // of a local.get: nothing reads this value from the local again
  bool is_only_use = false;      // of a local.get: nothing else reads this value from the local at all
  std::optional<bool> is_taken;  // of an if or a br_if: what its weights expect
};

constexpr bool accesses_local(ir::Op op) { return op >= ir::Op::LocalGet && op <= ir::Op::LocalTee; }

struct Local {
  ir::Type type;
  std::uint32_t variable;  // in ir::Body::variables, or kNone: where to find a name. Several may share one
};

struct Code {
  std::vector<Local> locals;          // the parameters first
  List<Instruction> instructions;     // without the last `end`
  std::vector<std::uint32_t> tables;  // the depths of br_table instructions
};

}  // namespace reloop::wasm
