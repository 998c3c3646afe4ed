#include "wasm/read/operand_stack.h"

#include <algorithm>

namespace reloop::wasm {

[[gnu::noinline]] void OperandStack::grow() {
  types_.resize(2 * types_.size() + 64);
  values_.resize(types_.size());
}

// Puts operands of any type under those that the block has, until there are `count`.
[[gnu::noinline]] void OperandStack::fill_up(std::uint32_t count) {
  const std::uint32_t present = height_ - floor.height;
  if (!floor.is_bottomless) {
    reject("needs " + std::to_string(count) + (count == 1 ? " operand" : " operands") +
           ", and the stack has " + std::to_string(present));
  }
  while (height_ - floor.height < count) push(kAnyType, ir::Value::None);
  const auto first = types_.begin() + floor.height;
  std::rotate(first, first + present, first + count);
}

[[gnu::noinline]] void OperandStack::check_fit(ir::Type expected, ir::Type found) const {
  if (found == kAnyType || expected == kAnyType || store_.is_subtype(found, expected)) return;
  reject("needs " + store_.name_of(expected) + ", not " + store_.name_of(found));
}

}  // namespace reloop::wasm
