// Does a linker's job for a module that stands alone. Memory holds, in this order: what the module declares
// for itself, the statics with contents, those of zeros, the stack, and the heap.
#pragma once

#include "passes/pass.h"

namespace reloop::passes {

class Places {
 public:
  // Chooses every address, and gives the module the segments, globals, exports and sizes that go with them.
  // `stack_pointer` is a global, if there is a stack. Throws a Failure if they do not fit.
  Places(ir::Module& module, const std::vector<bool>& is_addressed,
         std::optional<std::uint32_t> stack_pointer, std::optional<std::uint32_t> stack_size);

  // The lowest address of the stack.
  [[nodiscard]] std::uint32_t stack_limit() const { return stack_limit_; }

  // Replaces each `address` by its number.
  void resolve_addresses(Editor& edit) const;

 private:
  void fill_table(const std::vector<bool>& is_addressed);
  void divide_memory(bool has_stack, std::optional<std::uint32_t> stack_size);
  std::uint64_t place_statics(std::uint64_t start);
  void link_with_host();
  void write_contents();
  [[nodiscard]] std::uint32_t number_of(const ir::Operation& address) const;

  ir::Module& module_;
  std::vector<std::uint32_t> slots_;      // by function
  std::vector<std::uint32_t> addresses_;  // by static
  std::vector<std::uint32_t> globals_;    // by static: the imported global that has its address, or kNone
  std::vector<std::uint32_t> order_;      // the statics that the module defines, by address
  std::uint32_t stack_limit_ = 0;
  std::uint32_t heap_base_ = 0;
};

}  // namespace reloop::passes
