// Algebraic identities and shorter forms of instructions. None makes the code larger or slower. They are
// exact: apart from the signs of floats, which are bit operations, only integers have any.
#pragma once

#include <bit>

#include "passes/helpers/queries.h"

namespace reloop::passes {

// One sweep in reverse postorder. Leaves blocks and edges as they are.
void apply_identities(const FunctionContext& context);

constexpr int width_of(Type type) { return type == Type::I32 ? 32 : 64; }

// What a rule sees and does. Operands are already simplified, and the counts of uses are exact.
class Rewriter {
 public:
  explicit Rewriter(const FunctionContext& context);
  void run();

  const ir::Body& body;

  [[nodiscard]] Goal goal() const { return context_.goal; }
  [[nodiscard]] Value operand(Value inst, std::size_t i) const { return body.operands(inst)[i]; }
  // Nothing if `value` is not a constant.
  [[nodiscard]] std::optional<std::uint64_t> bits(Value value) const {
    return body.is_constant(value) ? std::optional(body[value].bits()) : std::nullopt;
  }
  // The opcode of a value with a single use, or else Nop. Only such a value goes away if a rule bypasses it.
  [[nodiscard]] Op sole_op(Value value) const {
    return !body.is_constant(value) && uses_[value] == 1 ? body[value].op : Op::Nop;
  }
  // An integer is below 2 to this power.
  [[nodiscard]] int significant_bits(Value value) const {
    if (body.is_constant(value)) return 64 - std::countl_zero(body[value].bits());
    return std::min<int>(significant_bits_[value], width_of(body[value].type));
  }

  // Whether the module's features allow an opcode that the input may not have had.
  [[nodiscard]] bool may_use(Op op) const { return context_.module.features.has(ir::info(op).feature); }

  Value constant(Type type, std::uint64_t bits) { return edit_.constant(type, bits); }
  // The constant that an instruction on constants gives, or None.
  Value fold(Value inst);

  // Each of these returns true, so that a rule can end with it.
  bool become(Value inst, ir::Operation operation, std::initializer_list<Value> operands);
  bool replace(Value inst, Value by);
  bool replace_by_bits(Value inst, std::uint64_t bits) {
    return replace(inst, constant(body[inst].type, bits));
  }
  bool set_operand(Value inst, std::size_t i, Value value);
  bool set_address(Value access, Value base, std::uint64_t offset);
  // Gives a load that has been visited another opcode, and the type that goes with it.
  void convert_load(Value load, Op op);
  // For an instruction that has been visited, and has since come to give other high bits.
  void update_bounds(Value inst) {
    significant_bits_[inst] = static_cast<std::uint8_t>(std::clamp(bound_bits(inst), 0, 64));
  }

 private:
  void visit(Value inst);
  void visit_params(BlockId block);
  void visit_condition(BlockId block);
  void acquire(Value value, std::uint32_t count = 1);
  void release(Value value);
  [[nodiscard]] int bound_bits(Value inst) const;

  const FunctionContext& context_;
  Editor& edit_;
  ValueMap<std::uint32_t> uses_;
  ValueMap<std::uint8_t> significant_bits_;
  ValueMap<std::uint8_t> is_dropped_;

  Worklist<Value> released_;
  bool has_dropped_ = false;
};

// The rules. Each returns whether it changed or replaced `inst`.
bool simplify_arithmetic(Rewriter& rewriter, Value inst);
bool simplify_comparison(Rewriter& rewriter, Value inst);
bool simplify_select(Rewriter& rewriter, Value inst);
bool simplify_conversion(Rewriter& rewriter, Value inst);
bool simplify_access(Rewriter& rewriter, Value inst);
// For an instruction that looks only at the lowest `count` bits of an operand.
bool ignore_high_bits(Rewriter& rewriter, Value inst, std::size_t position, int count);
// For an ordering whose second operand is a constant.
bool unmask_range_test(Rewriter& rewriter, Value comparison);

// A simpler i32 that is zero exactly when `condition` is; or `condition` itself.
Value simpler_condition(const Rewriter& rewriter, Value condition);

// A number whose lowest `count` bits are set.
constexpr std::uint64_t low_bits(int count) {
  return count >= 64 ? UINT64_MAX : (std::uint64_t{1} << count) - 1;
}
// The 32-bit opcode `op`, for operands of this type.
Op for_type(Op op, Type type);
int constant_bytes(Type type, std::uint64_t bits);

}  // namespace reloop::passes
