// The part of Encoder that writes the instructions of an object which name something that the linker moves.
#include "support/failure.h"
#include "wasm/write/encoder.h"

namespace reloop::wasm {

// The linker needs five bytes, whatever the number.
void Encoder::relocated(RelocationKind kind, std::uint32_t index, std::uint32_t number, std::int32_t addend) {
  relocations->push_back({kind, size_of(bytes), index, addend});
  for (unsigned shift = 0; shift < 28; shift += 7) byte(number >> shift | 0x80);
  byte(number >> 28);
}

void Encoder::relocated(ir::Reference reference) {
  const auto as = [&](RelocationKind kind) { relocated(kind, reference.index, layout_.number(reference)); };
  switch (reference.space) {
    case ir::Space::Function: return as(RelocationKind::FunctionIndex);
    case ir::Space::Type: return as(RelocationKind::TypeIndex);
    case ir::Space::Global: return as(RelocationKind::GlobalIndex);
    case ir::Space::Tag: return as(RelocationKind::TagIndex);
    case ir::Space::Table: return relocates_tables ? as(RelocationKind::TableIndex) : byte(0);
    default: return u32(layout_.number(reference));
  }
}

bool Encoder::names_symbol(const ir::Operation& operation) {
  return operation.op == ir::Op::Address || operation.block_type_index() ||
         !ir::spaces_of(ir::info(operation.op).immediate).empty();
}

void Encoder::relocated_instruction(const ir::Operation& operation) {
  const ir::OpInfo& row = ir::info(operation.op);
  if (operation.op == ir::Op::RefFunc)
    fail("an object cannot have ref.func, which wasm-ld does not link: use `address`");
  if (operation.op == ir::Op::Address || operation.op == ir::Op::FunctionAddress) {
    byte(ir::info(ir::Op::I32Const).code);
    if (operation.op == ir::Op::Address) {
      relocated(RelocationKind::StaticAddress, operation.static_index(), 0, operation.addend());
    } else {
      relocated(RelocationKind::FunctionAddress, operation.function(), 0);
    }
    return;
  }
  if (row.prefix != 0) byte(row.prefix);
  row.prefix != 0 ? u32(row.code) : byte(row.code);
  if (const std::optional<std::uint32_t> type = operation.block_type_index())
    relocated({ir::Space::Type, *type});
  operation.for_each_reference([&](ir::Reference reference) {
    if (!reference.is_hint) relocated(reference);
  });
}

}  // namespace reloop::wasm
