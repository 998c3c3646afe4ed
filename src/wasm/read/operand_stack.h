// The operand stack of the validation algorithm in the specification's appendix, with the value that each
// operand stands for.
#pragma once

#include <span>
#include <vector>

#include "ir/body.h"
#include "ir/typing.h"
#include "support/failure.h"

namespace reloop::wasm {

class OperandStack {
 public:
  // The type of an operand that code after a branch takes from an empty stack. It matches any type.
  static constexpr ir::Type kAnyType = ir::kOpenType;

  // The part of the stack that the innermost block owns.
  struct Floor {
    std::uint32_t height = 0;
    bool is_bottomless = false;  // after a branch, any operands may be taken from it
  };

  Floor floor;
  ir::Op user = ir::Op::Nop;  // the instruction at hand, for messages

  [[nodiscard]] std::uint32_t height() const { return height_; }

  void clear_to_floor(bool is_bottomless) {
    height_ = floor.height;
    floor.is_bottomless = is_bottomless;
  }

  void push(ir::Type type, ir::Value value) {
    if (height_ == types_.size()) grow();
    types_[height_] = type;
    values_[height_++] = value;
  }

  // Unreachable code has no `values`.
  void push(std::span<const ir::Type> types, std::span<const ir::Value> values) {
    for (std::size_t i = 0; i < types.size(); ++i)
      push(types[i], values.empty() ? ir::Value::None : values[i]);
  }

  // Of the operand `depth` places below the top.
  [[nodiscard]] ir::Type type_at(std::uint32_t depth) const {
    return depth < height_ - floor.height ? types_[height_ - 1 - depth] : kAnyType;
  }

  // Checks the types of the top operands, and returns their values, which last until the next push. With
  // `takes_i32`, an i32 must follow them.
  std::span<const ir::Value> peek(std::span<const ir::Type> types, bool takes_i32 = false) {
    const std::uint32_t count = size_of(types) + (takes_i32 ? 1 : 0);
    if (height_ - floor.height < count) fill_up(count);
    const std::uint32_t first = height_ - count;
    for (std::uint32_t i = 0; i < count; ++i) {
      const ir::Type expected = i < types.size() ? types[i] : ir::Type::I32;
      const ir::Type found = types_[first + i];
      if (found != expected && found != kAnyType && expected != kAnyType) mismatch(expected, found);
    }
    return {values_.data() + first, count};
  }

  std::span<const ir::Value> pop(std::span<const ir::Type> types, bool takes_i32 = false) {
    const std::span<const ir::Value> values = peek(types, takes_i32);
    height_ -= size_of(values);
    return values;
  }

  ir::Value pop(ir::Type type) { return pop({&type, 1}).front(); }

  [[noreturn, gnu::noinline]] void reject(const std::string& problem) const {
    fail("type mismatch: " + std::string(ir::info(user).name) + " " + problem);
  }

 private:
  void grow();
  void fill_up(std::uint32_t count);
  [[noreturn]] void mismatch(ir::Type expected, ir::Type found) const;

  std::vector<ir::Type> types_;
  std::vector<ir::Value> values_;
  std::uint32_t height_ = 0;
};

}  // namespace reloop::wasm
