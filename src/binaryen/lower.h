// From the client's blocks to the engine's graph. A list of conditions becomes a chain of blocks, a switch
// becomes tables and tests, and the code on a branch becomes a block of its own.
#pragma once

#include "binaryen/relooper.h"

namespace reloop::binaryen {

// What one block of the engine's graph holds.
struct Node {
  BinaryenExpressionRef code = nullptr;
  BinaryenExpressionRef value = nullptr;  // the condition, the table's index or the result
  std::vector<std::uint32_t> table;       // for each index, one of the block's edges
};

struct Lowered {
  Graph graph;  // the client's blocks keep their numbers
  std::vector<Node> nodes;
  bool uses_scratch = false;
  BinaryenType type = BinaryenTypeUnreachable();  // of the whole expression
};

// A switch whose cases fit no table keeps its value in the i32 local `scratch`. If that is also the plan's
// label variable, the label must not be set before a test has read the value, and an edge with code is what
// guarantees that order.
Lowered lower(const ClientGraph& relooper, BlockId entry, BinaryenIndex scratch, bool is_label);

inline BinaryenExpressionRef i32_const(BinaryenModuleRef module, std::uint32_t bits) {
  return BinaryenConst(module, BinaryenLiteralInt32(static_cast<std::int32_t>(bits)));
}

// `value` itself, if `amount` is 0.
inline BinaryenExpressionRef subtract(BinaryenModuleRef module, BinaryenExpressionRef value,
                                      std::uint32_t amount) {
  return amount == 0 ? value : BinaryenBinary(module, BinaryenSubInt32(), value, i32_const(module, amount));
}

// The operand of `condition`, if that is an i32.eqz: its negation for free.
inline BinaryenExpressionRef operand_of_eqz(BinaryenExpressionRef condition) {
  const bool is_eqz = BinaryenExpressionGetId(condition) == BinaryenUnaryId() &&
                      BinaryenUnaryGetOp(condition) == BinaryenEqZInt32();
  return is_eqz ? BinaryenUnaryGetValue(condition) : nullptr;
}

}  // namespace reloop::binaryen
