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

  explicit OperandStack(const ir::TypeStore& store) : store_(store) {}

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

  // Checks the types of the top operands, and returns their values, which last until the next push.
  std::span<const ir::Value> peek(std::span<const ir::Type> types) {
    return check_top(size_of(types), [&](std::uint32_t i) { return types[i]; });
  }

  std::span<const ir::Value> pop(std::span<const ir::Type> types) { return take(peek(types)); }
  std::span<const ir::Value> pop(const ir::Typing& typing) {
    return take(check_top(typing.operand_count(), [&](std::uint32_t i) { return typing.operand(i); }));
  }
  ir::Value pop(ir::Type type) { return pop(std::span(&type, 1)).front(); }

  [[noreturn, gnu::noinline]] void reject(const std::string& problem) const {
    fail("type mismatch: " + std::string(ir::info(user).name) + " " + problem);
  }

 private:
  template <class Expected>
  std::span<const ir::Value> check_top(std::uint32_t count, const Expected& expected) {
    if (height_ - floor.height < count) fill_up(count);
    const std::uint32_t first = height_ - count;
    for (std::uint32_t i = 0; i < count; ++i) {
      if (types_[first + i] != expected(i)) check_fit(expected(i), types_[first + i]);
    }
    return {values_.data() + first, count};
  }

  std::span<const ir::Value> take(std::span<const ir::Value> top) {
    height_ -= size_of(top);
    return top;
  }

  void grow();
  void fill_up(std::uint32_t count);
  void check_fit(ir::Type expected, ir::Type found) const;

  const ir::TypeStore& store_;
  std::vector<ir::Type> types_;
  std::vector<ir::Value> values_;
  std::uint32_t height_ = 0;
};

}  // namespace reloop::wasm
