// Keeps a stack slot in values if its address is only ever loaded from and stored to. Each part of the slot
// that is accessed becomes a variable, so a small structure falls into its fields.
//
// A slot whose address was stored in another may qualify once that one has gone, so there are a few rounds.
#include <algorithm>
#include <tuple>

#include "passes/helpers/queries.h"
#include "passes/memory/offsets.h"
#include "passes/passes.h"

namespace reloop::passes {
namespace {

struct SlotAccess {
  Value slot;
  std::uint64_t offset;
  std::uint32_t width;
  Value inst;
  Value moved;  // what it loads or stores
};

class SlotPromoter {
 public:
  explicit SlotPromoter(const FunctionContext& context)
      : edit_(context.edit),
        body_(context.body),
        must_stay_(body_.value_count()),
        variable_of_(body_.value_count(), kNone) {}

  // Returns whether another round may find more.
  bool run() {
    for (const ir::Block& block : body_.blocks) survey(block);
    check_parts();
    const bool has_variables = add_variables();
    bool has_slots = false;
    for (BlockId id = 0; id < body_.blocks.size(); ++id) has_slots |= rewrite(id);
    if (has_variables) edit_.rebuild_ssa();
    return has_variables && has_slots;
  }

 private:
  // None, unless `value` is a known place in a slot.
  [[nodiscard]] Displaced place_of(Value value) const {
    const Displaced place = displacement_of(body_, value);
    return body_[place.base].op == Op::Stack ? place : Displaced{Value::None};
  }

  void escape(Value value) {
    if (const Value slot = place_of(value).base; slot != Value::None) must_stay_[slot] = true;
  }

  void survey(const ir::Block& block) {
    for (const Value inst : block.code) {
      const ir::OpInfo& op = ir::info(body_[inst].op);
      std::span<const Value> operands = body_.operands(inst);
      if (place_of(inst).base != Value::None) continue;
      if ((op.family == ir::Family::Load || op.family == ir::Family::Store) && body_[inst].memory() == 0) {
        add_access(inst, op.family == ir::Family::Load ? inst : operands[1]);
        operands = operands.subspan(1);
      }
      for (const Value operand : operands) escape(operand);
    }
    ir::for_each_exit_use(block, [&](Value value) { escape(value); });
  }

  void add_access(Value inst, Value moved) {
    const Displaced place = place_of(body_.operands(inst)[0]);
    if (place.base == Value::None) return;
    const std::uint64_t offset = place.offset + body_[inst].memarg().offset;
    const std::uint32_t width = ir::info(body_[inst].op).width;
    if (offset + width > body_[place.base].slot_size()) must_stay_[place.base] = true;
    accesses_.push_back({place.base, offset, width, inst, moved});
  }

  // Two accesses of a slot must be apart, or the same part with the same type.
  void check_parts() {
    std::stable_sort(accesses_.begin(), accesses_.end(), [](const SlotAccess& a, const SlotAccess& b) {
      return std::tie(a.slot, a.offset) < std::tie(b.slot, b.offset);
    });
    for (std::size_t i = 1; i < accesses_.size(); ++i) {
      const SlotAccess& a = accesses_[i - 1];
      const SlotAccess& b = accesses_[i];
      if (a.slot != b.slot || a.offset + a.width <= b.offset) continue;
      if (a.offset != b.offset || a.width != b.width || body_[a.moved].type != body_[b.moved].type)
        must_stay_[a.slot] = true;
    }
  }

  bool add_variables() {
    const SlotAccess* previous = nullptr;
    for (const SlotAccess& access : accesses_) {
      if (must_stay_[access.slot]) continue;
      const bool is_same_part =
          previous != nullptr && previous->slot == access.slot && previous->offset == access.offset;
      variable_of_[access.inst] =
          is_same_part ? variable_of_[previous->inst] : edit_.add_temporary_for(access.moved);
      previous = &access;
    }
    return previous != nullptr;
  }

  // A variable holds all the bits that were stored, so a narrow load must cut them down.
  void load_variable(Value load, ir::InstList& code) {
    const ir::Operation get = ir::Operation::of(Op::LocalGet, variable_of_[load]);
    const Type type = body_[load].type;
    const ir::OpInfo& op = ir::info(body_[load].op);
    const bool is_wide = type == Type::I64;
    const int spare_bits = ir::is_integer(type) ? (is_wide ? 64 : 32) - 8 * op.width : 0;
    if (spare_bits == 0) return edit_.rewrite(load, get, {});
    const auto shift = [&](Op narrow) { return ir::Operation::of(is_wide ? ir::widen(narrow) : narrow); };
    const Value count = edit_.constant(type, spare_bits);
    const Value stored = code.push_back(edit_.make(get, type));
    const Value raised = code.push_back(edit_.make(shift(Op::I32Shl), type, {stored, count}));
    edit_.rewrite(load, shift(op.is_signed ? Op::I32ShrS : Op::I32ShrU), std::array{raised, count});
  }

  // Returns whether a slot stays in the block.
  bool rewrite(BlockId id) {
    bool has_slots = false;
    ir::InstList code;
    for (const Value inst : body_.blocks[id].code) {
      if (variable_of_[inst] == kNone) {
        const Value slot = place_of(inst).base;
        if (slot != Value::None && !must_stay_[slot]) continue;
        has_slots |= slot == inst;
      } else if (body_[inst].type == Type::Void) {
        edit_.rewrite(inst, ir::Operation::of(Op::LocalSet, variable_of_[inst]),
                      std::array{body_.operands(inst)[1]});
      } else {
        load_variable(inst, code);
      }
      code.push_back(inst);
    }
    edit_.set_code(id, std::move(code));
    return has_slots;
  }

  Editor& edit_;
  const ir::Body& body_;
  ValueMap<bool> must_stay_;             // of a slot
  ValueMap<std::uint32_t> variable_of_;  // of an access
  std::vector<SlotAccess> accesses_;
};

}  // namespace

void promote_slots(const FunctionContext& context) {
  constexpr int kMostRounds = 3;
  if (!context.module.functions[context.function].has_stack) return;
  int round = 0;
  while (round++ < kMostRounds && SlotPromoter(context).run()) context.edit.finish();
}

}  // namespace reloop::passes
