#include "abi.h"

namespace llvm2wasm {
namespace {

void add_scalar(llvm::Type* type, std::uint32_t offset, std::vector<Part>& parts) {
  if (type->isVectorTy()) refuse("vectors");
  if (type->isFloatTy()) return parts.push_back({Type::F32, 32, offset});
  if (type->isDoubleTy()) return parts.push_back({Type::F64, 64, offset});
  if (type->isPointerTy() && type->getPointerAddressSpace() == 0)
    return parts.push_back({Type::I32, 32, offset});
  if (!type->isIntegerTy() && !type->isFP128Ty()) refuse("a value of this type");

  const unsigned bits = type->getScalarSizeInBits();
  for (unsigned done = 0; done < bits; done += 64)
    parts.push_back({bits <= 32 ? Type::I32 : Type::I64, std::min(bits - done, 64U), offset + done / 8});
}

}  // namespace

llvm::ArrayRef<Part> Abi::parts_of(llvm::Type* type) {
  const auto known = parts_.find(type);
  return known != parts_.end() ? known->second : parts_[type] = flatten(type);
}

std::vector<Part> Abi::flatten(llvm::Type* whole) const {
  std::vector<Part> parts;
  std::vector<std::pair<llvm::Type*, std::uint32_t>> pending{{whole, 0}};
  while (!pending.empty()) {
    const auto [type, offset] = pending.back();
    pending.pop_back();
    if (auto* record = llvm::dyn_cast<llvm::StructType>(type)) {
      const llvm::StructLayout* members = layout.getStructLayout(record);
      for (unsigned i = record->getNumElements(); i-- > 0;)
        pending.emplace_back(record->getElementType(i), offset + members->getElementOffset(i));
    } else if (auto* array = llvm::dyn_cast<llvm::ArrayType>(type)) {
      for (std::uint64_t i = array->getNumElements(); i-- > 0;)
        pending.emplace_back(array->getElementType(), offset + i * size_of(array->getElementType()));
    } else if (!type->isVoidTy()) {
      add_scalar(type, offset, parts);
    }
  }
  return parts;
}

Signature Abi::signature_of(const llvm::FunctionType* type) {
  Signature signature;
  if (is_returned_in_memory(type->getReturnType())) {
    signature.params.push_back(Type::I32);
  } else {
    for (const Part& part : parts_of(type->getReturnType())) signature.results.push_back(part.type);
  }
  for (llvm::Type* param : type->params()) {
    for (const Part& part : parts_of(param)) signature.params.push_back(part.type);
  }
  if (type->isVarArg()) signature.params.push_back(Type::I32);
  return signature;
}

}  // namespace llvm2wasm
