#include "ir/comparison.h"

#include <utility>

namespace reloop::ir {

std::optional<Op> negated_comparison(Op op) {
  constexpr std::pair<Op, Op> kOpposites[] = {
      {Op::I32Eq, Op::I32Ne},   {Op::I32LtS, Op::I32GeS}, {Op::I32LtU, Op::I32GeU}, {Op::I32GtS, Op::I32LeS},
      {Op::I32GtU, Op::I32LeU}, {Op::I64Eq, Op::I64Ne},   {Op::I64LtS, Op::I64GeS}, {Op::I64LtU, Op::I64GeU},
      {Op::I64GtS, Op::I64LeS}, {Op::I64GtU, Op::I64LeU}, {Op::F32Eq, Op::F32Ne},   {Op::F64Eq, Op::F64Ne}};
  if (op < Op::I32Eq || op > Op::F64Ne) return std::nullopt;
  for (const auto& [one, other] : kOpposites) {
    if (op == one) return other;
    if (op == other) return one;
  }
  return std::nullopt;
}

}  // namespace reloop::ir
