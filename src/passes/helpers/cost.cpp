#include "passes/helpers/cost.h"

#include <bit>

namespace reloop::passes {

int signed_leb_bytes(std::int64_t value) {
  return unsigned_leb_bytes(static_cast<std::uint64_t>(value < 0 ? ~value : value) << 1);
}

int unsigned_leb_bytes(std::uint64_t value) { return (70 - std::countl_zero(value | 1)) / 7; }

int operation_bytes(const ir::Operation& operation) {
  using ir::Immediate;
  const ir::OpInfo& op = ir::info(operation.op);
  const int opcode = op.prefix == 0 || ir::is_abstract(operation.op) ? 1 : 1 + unsigned_leb_bytes(op.code);
  int indices = 0;
  switch (op.immediate) {
    case Immediate::None: return opcode;
    case Immediate::Static: return 4;  // an i32.const with an address from 8 KiB to 1 MiB
    case Immediate::I32: return opcode + signed_leb_bytes(static_cast<std::int32_t>(operation.bits()));
    case Immediate::I64: return opcode + signed_leb_bytes(static_cast<std::int64_t>(operation.bits()));
    case Immediate::F32: return opcode + 4;
    case Immediate::F64: return opcode + 8;
    case Immediate::V128:
    case Immediate::Shuffle: return opcode + 16;
    case Immediate::MemArg: return opcode + 1 + unsigned_leb_bytes(operation.memarg().offset);
    case Immediate::MemArgLane: return opcode + 2 + unsigned_leb_bytes(operation.memarg().offset);
    case Immediate::Field:
    case Immediate::TypeLength: return opcode + unsigned_leb_bytes(operation.type_index()) + 1;
    case Immediate::SelectType: return opcode + 2;
    default:
      operation.for_each_reference([&](ir::Reference reference) {
        if (!reference.is_hint) indices += unsigned_leb_bytes(reference.index);
      });
      return opcode + std::max(indices, 1);
  }
}

}  // namespace reloop::passes
