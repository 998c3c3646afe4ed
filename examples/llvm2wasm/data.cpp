#include "data.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/Operator.h>

namespace llvm2wasm {
namespace {

void write_bytes(std::string& bytes, std::size_t offset, llvm::StringRef written) {
  bytes.resize(std::max(bytes.size(), offset + written.size()));
  std::copy(written.begin(), written.end(), bytes.data() + offset);
}

void write_number(std::string& bytes, std::size_t offset, const llvm::APInt& number) {
  const llvm::APInt whole = number.zext(llvm::alignTo(number.getBitWidth(), 8));
  std::string written;
  for (unsigned bit = 0; bit < whole.getBitWidth(); bit += 8)
    written.push_back(static_cast<char>(whole.extractBitsAsZExtValue(8, bit)));
  write_bytes(bytes, offset, written);
}

void write_scalar(const Abi& abi, const llvm::Constant& constant, std::uint32_t offset, Data& data) {
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant))
    return write_number(data.bytes, offset, integer->getValue());
  if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant))
    return write_number(data.bytes, offset, real->getValueAPF().bitcastToAPInt());
  const std::optional<Address> address = as_address(abi, constant);
  if (!address) refuse("an initial value that the linker cannot work out");
  if (address->base == nullptr)
    return write_number(data.bytes, offset, llvm::APInt(32, address->addend, true));
  data.pointers.emplace_back(offset, *address);
}

}  // namespace

std::optional<Address> as_address(const Abi& abi, const llvm::Constant& constant) {
  const llvm::GlobalValue* base = nullptr;
  std::uint32_t sum = 0;
  llvm::SmallVector<std::pair<const llvm::Value*, int>> terms{{&constant, 1}};  // each with its sign
  while (!terms.empty()) {
    const auto [term, sign] = terms.pop_back_val();
    if (!term->getType()->isPointerTy() && !term->getType()->isIntegerTy(32)) return std::nullopt;
    const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(term);
    const unsigned opcode = llvm::Operator::getOpcode(term);
    if (const auto* number = llvm::dyn_cast<llvm::ConstantInt>(term)) {
      sum += sign * number->getZExtValue();
    } else if (const auto* label = llvm::dyn_cast<llvm::BlockAddress>(term)) {
      sum += sign * label_number(*label->getBasicBlock());
    } else if (llvm::isa<llvm::GlobalValue>(term) && base == nullptr && sign > 0) {
      base = llvm::cast<llvm::GlobalValue>(term);
    } else if (opcode == llvm::Instruction::PtrToInt || opcode == llvm::Instruction::IntToPtr) {
      terms.emplace_back(expression->getOperand(0), sign);
    } else if (opcode == llvm::Instruction::Add || opcode == llvm::Instruction::Sub) {
      terms.emplace_back(expression->getOperand(0), sign);
      terms.emplace_back(expression->getOperand(1), opcode == llvm::Instruction::Add ? sign : -sign);
    } else if (const auto* element = llvm::dyn_cast<llvm::GEPOperator>(term)) {
      llvm::APInt offset(32, 0);
      if (!element->accumulateConstantOffset(abi.layout, offset)) return std::nullopt;
      sum += sign * offset.getZExtValue();
      terms.emplace_back(element->getPointerOperand(), sign);
    } else if (!llvm::isa<llvm::ConstantPointerNull>(term)) {
      return std::nullopt;
    }
  }
  if (base != nullptr && base->getValueType()->isFunctionTy() && sum != 0) return std::nullopt;
  return Address{base, static_cast<std::int32_t>(sum)};
}

std::uint32_t label_number(const llvm::BasicBlock& block) {
  return 1 + std::count_if(block.getParent()->begin(), block.getIterator(),
                           [](const llvm::BasicBlock& earlier) { return earlier.hasAddressTaken(); });
}

Data lay_out(const Abi& abi, const llvm::Constant& initializer) {
  Data data;
  std::vector<std::pair<const llvm::Constant*, std::uint32_t>> pending{{&initializer, 0}};
  while (!pending.empty()) {
    const auto [constant, offset] = pending.back();
    pending.pop_back();
    if (constant->isNullValue() || llvm::isa<llvm::UndefValue>(constant)) continue;
    if (const auto* numbers = llvm::dyn_cast<llvm::ConstantDataSequential>(constant)) {
      write_bytes(data.bytes, offset, numbers->getRawDataValues());
    } else if (llvm::isa<llvm::ConstantAggregate>(constant)) {
      auto* record = llvm::dyn_cast<llvm::StructType>(constant->getType());
      for (unsigned i = constant->getNumOperands(); i-- > 0;) {
        const llvm::Constant* member = constant->getAggregateElement(i);
        const std::uint32_t within =
            record != nullptr ? abi.layout.getStructLayout(record)->getElementOffset(i).getFixedValue()
                              : i * abi.size_of(member->getType());
        pending.emplace_back(member, offset + within);
      }
    } else {
      write_scalar(abi, *constant, offset, data);
    }
  }
  return data;
}

}  // namespace llvm2wasm
