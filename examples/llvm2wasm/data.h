// Works out constants before the program runs: addresses, and the contents of variables.
#pragma once

#include <llvm/IR/Constants.h>

#include "abi.h"

namespace llvm2wasm {

// What a linker can work out.
struct Address {
  const llvm::GlobalValue* base = nullptr;  // Without one, this is a plain number.
  std::int32_t addend = 0;
};

// Nothing, unless `constant` is a sum of numbers and labels, and at most one symbol.
std::optional<Address> as_address(const Abi& abi, const llvm::Constant& constant);

// What `&&label` gives. A function's labels count from 1, so that a computed `goto` is a dense switch.
std::uint32_t label_number(const llvm::BasicBlock& block);

struct Data {
  std::string bytes;  // Zeros follow them.
  std::vector<std::pair<std::uint32_t, Address>> pointers;
};

Data lay_out(const Abi& abi, const llvm::Constant& initializer);

}  // namespace llvm2wasm
