#include "passes/helpers/algebra.h"

#include "passes/helpers/arithmetic.h"
#include "passes/helpers/cost.h"
#include "passes/helpers/effects.h"

namespace reloop::passes {
namespace {

bool apply_rule(Rewriter& rewriter, Value inst) {
  const Op op = rewriter.body[inst].op;
  if (op == Op::Select) return simplify_select(rewriter, inst);
  if (op >= Op::I32Load && op <= Op::I64Store32) return simplify_access(rewriter, inst);
  if (op < Op::I32Eqz || op > Op::I64Extend32S) return false;
  const std::span<const Value> operands = rewriter.body.operands(inst);
  if (rewriter.body.is_constant(operands.front()) && rewriter.body.is_constant(operands.back())) {
    const Value folded = fold_constants(rewriter.body, inst, operands);
    return folded != Value::None && rewriter.replace(inst, folded);
  }
  if (op <= Op::I64GeU) return simplify_comparison(rewriter, inst);
  if (op >= Op::I32Add && op <= Op::I64Rotr && operands.size() == 2)
    return simplify_arithmetic(rewriter, inst);
  return simplify_conversion(rewriter, inst);
}

}  // namespace

Op for_type(Op op, Type type) { return type == Type::I32 ? op : widen(op); }

int constant_bytes(Type type, std::uint64_t bits) {
  return 1 + signed_leb_bytes(type == Type::I32 ? static_cast<std::int32_t>(bits)
                                                : static_cast<std::int64_t>(bits));
}

bool apply_identities(const FunctionContext& context) { return Rewriter(context).run(); }

Rewriter::Rewriter(const FunctionContext& context)
    : body(context.body),
      context_(context),
      uses_(count_uses(body)),
      significant_bits_(body.value_count(), 64),
      is_dropped_(body.value_count()) {}

bool Rewriter::run() {
  for (const BlockId id : context_.analyses.cfg().order.nodes()) {
    ir::Block& block = body.blocks[id];
    if (id != 0) visit_params(id);
    for (const Value inst : block.code) visit(inst);
    if (block.exit != ir::Exit::If) continue;
    for (Value& condition = block.operands[0] = substitution_.resolve(block.operands[0]);;) {
      const Value simpler = simpler_condition(*this, condition);
      if (simpler == condition) break;
      acquire(simpler);
      release(std::exchange(condition, simpler));
    }
  }
  if (!changed_) return false;
  for (ir::Block& block : body.blocks)
    block.code.erase_if([&](Value inst) { return is_dropped_[inst] != 0; });
  substitution_.apply(body);
  return true;
}

// An argument on a retreating edge has not been visited, and counts with all its bits.
void Rewriter::visit_params(BlockId block) {
  const ir::ValueList& params = body.blocks[block].params;
  for (std::size_t i = 0; i < params.size(); ++i) {
    int most = 0;
    for (const ir::EdgeRef edge : context_.analyses.cfg().incoming[block]) {
      most = std::max(most, significant_bits(substitution_.resolve(edge_at(body, edge).args[i])));
      if (most >= 32) break;
    }
    if (most < 32) significant_bits_[params[i]] = static_cast<std::uint8_t>(most);
  }
}

RELOOP_FLATTEN void Rewriter::visit(Value inst) {
  if (!substitution_.empty())
    visit_in_pairs(body.operands(inst),
                   [&](Value& value, std::uint32_t) { value = substitution_.resolve(value); });
  while (apply_rule(*this, inst)) {
    if (substitution_.replaces(inst)) return;
  }
  significant_bits_[inst] = static_cast<std::uint8_t>(std::clamp(bound_bits(inst), 0, 64));
}

int Rewriter::bound_bits(Value inst) const {
  const Op op = body[inst].op;
  if (op >= Op::I32Eqz && op <= Op::F64Ge) return 1;
  const auto of = [&](std::size_t i) { return significant_bits(operand(inst, i)); };
  const int width = width_of(body[inst].type);
  const auto shift = [&](int unknown) {
    const std::optional<std::uint64_t> count = bits(operand(inst, 1));
    return count ? static_cast<int>(*count % width) : unknown;
  };
  switch (narrow(op)) {
    case Op::I32Load8U:
    case Op::I32Load16U:
    case Op::I64Load8U:
    case Op::I64Load16U:
    case Op::I64Load32U: return ir::info(op).width * 8;
    case Op::I32Clz:
    case Op::I32Ctz:
    case Op::I32Popcnt: return 7;
    case Op::I32Add: return std::max(of(0), of(1)) + 1;
    case Op::I32Mul: return of(0) + of(1);
    case Op::I32RemU:
    case Op::I32And: return std::min(of(0), of(1));
    case Op::Select:
    case Op::I32Or:
    case Op::I32Xor: return std::max(of(0), of(1));
    case Op::I32Shl: return of(0) + shift(width);
    case Op::I32ShrU: return of(0) - shift(0);
    case Op::I32DivU:
    case Op::I32WrapI64:
    case Op::I64ExtendI32U: return of(0);
    default: return width;
  }
}

[[gnu::noinline]] bool Rewriter::become(Value inst, ir::Operation operation,
                                        std::initializer_list<Value> operands) {
  std::array<Value, 3> old{};
  const std::span<const Value> before = body.operands(inst);
  const auto old_end = std::copy(before.begin(), before.end(), old.begin());
  for (const Value value : operands) acquire(value);
  body.rewrite(inst, operation, std::span(operands.begin(), operands.size()));
  std::for_each(old.begin(), old_end, [this](Value value) { release(value); });
  return changed_ = true;
}

[[gnu::noinline]] bool Rewriter::replace(Value inst, Value by) {
  acquire(by, std::exchange(uses_[inst], 0));
  substitution_.replace(inst, by);
  for (const Value value : body.operands(inst)) release(value);
  return changed_ = true;
}

[[gnu::noinline]] bool Rewriter::set_operand(Value inst, std::size_t i, Value value) {
  acquire(value);
  release(std::exchange(body.operands(inst)[i], value));
  return true;
}

void Rewriter::convert_load(Value load, Op op) {
  body[load].op = op;
  body[load].type = ir::info(op).result;
  body[load].variable = kNone;
  significant_bits_[load] = static_cast<std::uint8_t>(bound_bits(load));
}

void Rewriter::acquire(Value value, std::uint32_t count) {
  if (!body.is_constant(value)) uses_[value] += count;
}

// Drops what nothing reads any more, so that the counts of its operands stay exact.
void Rewriter::release(Value value) {
  changed_ = true;
  for (released_.assign(1, value); !released_.empty();) {
    const Value next = released_.pop_back();
    if (body.is_constant(next) || --uses_[next] != 0 || ir::info(body[next].op).is_structural ||
        must_run(effects_of(context_.module, body, next))) {
      continue;
    }
    is_dropped_[next] = 1;
    for (const Value read : body.operands(next)) released_.push_back(read);
  }
}

}  // namespace reloop::passes
