#include "emitter.h"

#include <llvm/ADT/SmallString.h>

#include "data.h"

namespace llvm2wasm {

void Emitter::define(const llvm::Value* value, llvm::ArrayRef<Operand> parts) {
  runs_[value] = {static_cast<std::uint32_t>(defined_.size()), static_cast<std::uint32_t>(parts.size())};
  defined_.insert(defined_.end(), parts.begin(), parts.end());
}

Parts Emitter::parts(const llvm::Value* value) {
  if (const auto* constant = llvm::dyn_cast<llvm::Constant>(value)) {
    if (llvm::isa<llvm::ConstantData>(constant) && !llvm::isa<llvm::ConstantDataArray>(constant))
      return number(*constant);
    if (const std::optional<Address> address = as_address(abi, *constant)) {
      if (address->base == nullptr) return {address->addend};
      return {out.address(symbols.find(*address->base).entity, address->addend)};
    }
  }
  const auto run = runs_.find(value);
  if (run == runs_.end()) refuse("an operand of this kind");
  return Parts(llvm::ArrayRef(defined_).slice(run->second.first, run->second.count));
}

// The builder gives a number the type that its place needs. What is undefined becomes zero.
Parts Emitter::number(const llvm::Constant& constant) {
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant))
    return words_of(integer->getValue());
  const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant);
  const llvm::ArrayRef<Part> shape = abi.parts_of(constant.getType());
  if (real == nullptr) return Parts(shape.size(), 0);

  const llvm::APInt bits = real->getValueAPF().bitcastToAPInt();
  if (shape.size() == 2) return words_of(bits);
  if (!real->isNaN()) return {real->getValueAPF().convertToDouble()};
  // A conversion to `double` could change the bits of a NaN.
  return {out.emit(shape[0].type == Type::F32 ? "f32.reinterpret_i32" : "f64.reinterpret_i64",
                   {bits.getZExtValue()})};
}

Operand Emitter::op(Type type, std::string_view name, std::initializer_list<Operand> operands) {
  constexpr std::array<std::string_view, 4> kPrefixes{"i32.", "i64.", "f32.", "f64."};
  const llvm::SmallString<32> spelled{kPrefixes[static_cast<std::size_t>(type)], name};
  return out.emit(spelled.str(), operands);
}

// It names its type, as both operands may be numbers.
Operand Emitter::select(Type type, Operand condition, Operand then, Operand otherwise) {
  constexpr std::array<std::string_view, 4> kSelects{"select (result i32)", "select (result i64)",
                                                     "select (result f32)", "select (result f64)"};
  return out.emit(kSelects[static_cast<std::size_t>(type)], {then, otherwise, condition});
}

Operand Emitter::call_area(std::uint32_t size, llvm::Align align) {
  if (!call_area_) call_area_ = out.add_variable(Type::I32);
  call_area_size_ = std::max(call_area_size_, size);
  call_area_align_ = std::max(call_area_align_, align);
  return out.get(*call_area_);
}

void Emitter::allocate_call_area() {
  if (call_area_) out.set(*call_area_, out.stack(call_area_size_, call_area_align_.value()));
}

}  // namespace llvm2wasm
