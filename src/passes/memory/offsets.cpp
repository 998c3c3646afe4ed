#include "passes/memory/offsets.h"

namespace reloop::passes {

Displaced displacement_of(const ir::Body& body, Value address) {
  constexpr int kMostSteps = 8;
  Displaced vouched{address};
  Displaced reached{address};
  for (int step = 0; step < kMostSteps; ++step) {
    const Op op = body[reached.base].op;
    if (op != Op::AddressAdd && op != Op::I32Add) break;
    const std::span<const Value> operands = body.operands(reached.base);
    if (!body.is_constant(operands[1])) break;
    const bool is_vouched = op == Op::AddressAdd && vouched.base == reached.base;
    reached = {operands[0], reached.offset + body[operands[1]].bits()};
    if (is_vouched) vouched = reached;
  }
  const ir::Operation& base = body[reached.base];
  return base.op == Op::Stack && reached.offset <= base.slot_size() ? reached : vouched;
}

void fold_offsets(Editor& edit) {
  const ir::Body& body = edit.body();
  Worklist<Value> sums;
  for (const ir::Block& block : body.blocks) {
    for (const Value inst : block.code) {
      const Op op = body[inst].op;
      if (op == Op::AddressAdd) sums.push_back(inst);
      if (!ir::has_memarg(op)) continue;
      const Displaced address = displacement_of(body, body.operands(inst)[0]);
      ir::Operation access = body[inst];
      if (address.offset == 0 || access.memarg().offset > UINT32_MAX ||
          access.memarg().offset + address.offset > UINT32_MAX)
        continue;
      access.set_offset(access.memarg().offset + address.offset);
      edit.set_operation(inst, access);
      edit.set_operand(inst, 0, address.base);
    }
  }
  for (const Value sum : sums) edit.set_operation(sum, ir::Operation::of(Op::I32Add));
}

}  // namespace reloop::passes
