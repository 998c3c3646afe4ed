// How LLVM's types lie in WebAssembly's values and signatures, as clang's C ABI for wasm32 has it.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/DerivedTypes.h>
#include <reloop/builder.h>

#include <stdexcept>

namespace llvm2wasm {

using reloop::Operand;
using reloop::Type;

// Throws the error for what this back end does not translate, such as "vectors".
[[noreturn]] inline void refuse(const std::string& what) {
  throw std::runtime_error("cannot translate " + what);
}

// One WebAssembly value of an LLVM value. A wide integer and a `long double` have one for each 64 bits, the
// lowest first, and an aggregate has those of all its members.
struct Part {
  Type type;
  unsigned bits;         // If the type has more, those are always zero.
  std::uint32_t offset;  // in memory
};

struct Signature {
  std::vector<Type> params;
  std::vector<Type> results;

  bool operator==(const Signature&) const = default;
};

class Abi {
 public:
  explicit Abi(const llvm::DataLayout& data_layout) : layout(data_layout) {}

  const llvm::DataLayout& layout;

  // Both refuse a type that has no place in WebAssembly.
  llvm::ArrayRef<Part> parts_of(llvm::Type* type);
  void check(llvm::Type* type) { std::ignore = parts_of(type); }

  std::uint32_t size_of(llvm::Type* type) const { return layout.getTypeAllocSize(type).getFixedValue(); }

  // Such a result goes to an address that the caller passes first.
  bool is_returned_in_memory(llvm::Type* type) { return parts_of(type).size() > 1; }
  // Variable arguments lie in memory, and their address is passed last.
  Signature signature_of(const llvm::FunctionType* type);

 private:
  [[nodiscard]] std::vector<Part> flatten(llvm::Type* whole) const;

  llvm::DenseMap<llvm::Type*, std::vector<Part>> parts_;
};

}  // namespace llvm2wasm
