// Declares what the linker will see: functions, variables, aliases and constructors.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include "abi.h"

namespace llvm2wasm {

// What a function or a static became.
struct Symbol {
  reloop::Entity entity;
  const llvm::FunctionType* type = nullptr;  // of a function
};

class Symbols {
 public:
  // Declares all that `source` defines, and fills in its variables.
  Symbols(llvm::Module& source, reloop::Module& module);

  Abi abi;
  reloop::Entity table;  // of the functions whose address is taken
  // The functions that need code.
  std::vector<std::pair<llvm::Function*, reloop::Function>> definitions;

  // What the module only declares is imported at its first use. A function without a prototype then gets the
  // type of that call.
  Symbol find(const llvm::GlobalValue& global, llvm::FunctionType* called_as = nullptr);
  // A function of the C library or of compiler-rt.
  Symbol find_runtime(const std::string& name, llvm::FunctionType* type);
  [[nodiscard]] llvm::LLVMContext& context() const { return source_.getContext(); }
  // For an indirect call.
  Type signature(const llvm::FunctionType* type);

 private:
  reloop::Function add_function(const llvm::Function& function, const llvm::FunctionType* type);
  void add_variable(const llvm::GlobalVariable& variable);
  void add_alias(const llvm::GlobalAlias& alias);
  void link(const llvm::GlobalValue& global, reloop::Entity entity);
  void add_constructors(llvm::StringRef list, bool runs_at_exit);

  llvm::Module& source_;
  reloop::Module& module_;
  llvm::DenseMap<const llvm::GlobalValue*, Symbol> symbols_;
  llvm::DenseMap<const llvm::FunctionType*, Type> signatures_;
  struct PendingPointer {
    reloop::Entity holder;
    std::uint32_t offset;
    const llvm::GlobalValue* target;
    std::int32_t addend;
  };
  std::vector<PendingPointer> pointers_;  // They wait until all their targets are declared.
};

}  // namespace llvm2wasm
