// The function that is being built, and what each LLVM value has become in it.
#pragma once

#include <llvm/IR/Instructions.h>

#include "symbols.h"

namespace llvm2wasm {

// An operand for each Part of an LLVM value.
using Parts = llvm::SmallVector<Operand, 2>;

inline Parts words_of(const llvm::APInt& number) {
  return {number.getRawData(), number.getRawData() + number.getNumWords()};
}

class Emitter {
 public:
  Emitter(Symbols& all_symbols, reloop::Function function)
      : symbols(all_symbols), abi(all_symbols.abi), out(function) {}

  Symbols& symbols;
  Abi& abi;
  reloop::Function out;

  void define(const llvm::Value* value, llvm::ArrayRef<Operand> parts);
  // Numbers and addresses are made where they are used. Any other value must have been defined.
  Parts parts(const llvm::Value* value);
  Operand scalar(const llvm::Value* value) { return parts(value).front(); }

  // `op(Type::I64, "add", {a, b})` emits an `i64.add`.
  Operand op(Type type, std::string_view name, std::initializer_list<Operand> operands);
  Operand select(Type type, Operand condition, Operand then, Operand otherwise);

  // The address of memory in which to pass arguments and results. All calls share it.
  Operand call_area(std::uint32_t size, llvm::Align align);
  // Only now is the size of that memory known. The current block must come before every call.
  void allocate_call_area();

 private:
  Parts number(const llvm::Constant& constant);

  struct Run {
    std::uint32_t first;
    std::uint32_t count;
  };
  llvm::DenseMap<const llvm::Value*, Run> runs_;  // of `defined_`
  std::vector<Operand> defined_;

  std::optional<reloop::Variable> call_area_;
  std::uint32_t call_area_size_ = 0;
  llvm::Align call_area_align_;
};

}  // namespace llvm2wasm
