#include "accesses.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>

#include "integer.h"

namespace llvm2wasm {
namespace {

// What one instruction loads or stores of a part. An i56, for one, takes three.
struct Piece {
  Type type;
  std::uint32_t offset;
  unsigned shift;  // its lowest bit in the part
  unsigned bytes;
  llvm::Align align;

  // The rest of the instruction's name, and its alignment.
  [[nodiscard]] std::string spelled(std::string name, std::string_view if_narrow) const {
    const unsigned word_bytes = type == Type::I32 || type == Type::F32 ? 4 : 8;
    if (bytes < word_bytes) name.append(std::to_string(8 * bytes)).append(if_narrow);
    if (align < bytes) name.append(" align=").append(std::to_string(align.value()));
    return name;
  }
};

template <class Visit>
void for_each_piece(const Part& part, llvm::Align align, const Visit& visit) {
  const unsigned size = (part.bits + 7) / 8;
  for (unsigned done = 0; done < size; done += llvm::bit_floor(size - done)) {
    const std::uint32_t offset = part.offset + done;
    visit(Piece{part.type, offset, 8 * done, llvm::bit_floor(size - done),
                llvm::commonAlignment(align, offset)});
  }
}

}  // namespace

Operand offset_address(Emitter& code, Operand address, std::uint32_t offset) {
  return offset == 0 ? address : code.out.emit("address.add", {address, offset});
}

// With `inbounds`, each sum on the way stays inside one object, so adding what is not negative cannot wrap.
Operand element_address(Emitter& code, const llvm::GEPOperator& element) {
  if (element.getType()->isVectorTy()) refuse("vectors");
  Operand address = code.scalar(element.getPointerOperand());
  std::uint32_t offset = 0;  // yet to be added
  const auto add_offset = [&] {
    const bool may_wrap = offset > INT32_MAX || (offset != 0 && !element.isInBounds());
    address = may_wrap ? code.out.emit("i32.add", {address, offset}) : offset_address(code, address, offset);
    offset = 0;
  };
  for (auto step = llvm::gep_type_begin(element); step != llvm::gep_type_end(element); ++step) {
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(step.getOperand());
    if (llvm::StructType* record = step.getStructTypeOrNull()) {
      offset += code.abi.layout.getStructLayout(record)->getElementOffset(known->getZExtValue());
      continue;
    }
    const std::uint32_t stride = code.abi.size_of(step.getIndexedType());
    if (known != nullptr) {
      offset += known->getValue().sextOrTrunc(32).getZExtValue() * stride;
      continue;
    }
    add_offset();
    const Operand index = Integer(code, step.getOperand()).resized(32, Sign::Signed).low();
    address =
        code.out.emit("i32.add", {address, stride == 1 ? index : code.out.emit("i32.mul", {index, stride})});
  }
  add_offset();
  return address;
}

Operand allocate(Emitter& code, const llvm::AllocaInst& allocation) {
  const auto align = static_cast<std::uint32_t>(allocation.getAlign().value());
  if (allocation.isStaticAlloca())
    return code.out.stack(allocation.getAllocationSize(code.abi.layout)->getFixedValue(), align);
  const Integer count = Integer(code, allocation.getArraySize()).resized(32);
  const Integer size = count * count.number(code.abi.size_of(allocation.getAllocatedType()));
  constexpr std::uint32_t kStackAlignment = 16;
  if (align <= kStackAlignment) return code.out.emit("stack.grow", {size.low()});
  const Operand start = code.out.emit("stack.grow", {(size + size.number(align)).low()});
  return code.out.emit("i32.and", {offset_address(code, start, align - 1), 0 - align});
}

Parts load(Emitter& code, llvm::Type* type, Operand address, llvm::Align align) {
  Parts value;
  for (const Part& part : code.abi.parts_of(type)) {
    for_each_piece(part, align, [&](const Piece& piece) {
      const Operand loaded =
          code.op(part.type, piece.spelled("load", "_u"), {offset_address(code, address, piece.offset)});
      if (piece.shift == 0) return value.push_back(loaded);
      value.back() =
          code.op(part.type, "or", {value.back(), code.op(part.type, "shl", {loaded, piece.shift})});
    });
  }
  return value;
}

void store(Emitter& code, llvm::Type* type, Operand address, llvm::Align align, const Parts& value) {
  const Operand* next = value.begin();
  for (const Part& part : code.abi.parts_of(type)) {
    const Operand whole = *next++;
    for_each_piece(part, align, [&](const Piece& piece) {
      code.op(part.type, piece.spelled("store", ""),
              {offset_address(code, address, piece.offset),
               piece.shift == 0 ? whole : code.op(part.type, "shr_u", {whole, piece.shift})});
    });
  }
}

}  // namespace llvm2wasm
