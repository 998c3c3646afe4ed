#include "passes/helpers/algebra.h"

#include "passes/helpers/arithmetic.h"
#include "passes/helpers/cost.h"
#include "passes/helpers/effects.h"

namespace reloop::passes {
namespace {

bool apply_rule(Rewriter& rewriter, Value inst) {
  using ir::Family;
  if (rewriter.body[inst].op == Op::Select) return simplify_select(rewriter, inst);
  const ir::OpInfo& op = ir::info(rewriter.body[inst].op);
  if (op.family == Family::Load || op.family == Family::Store) return simplify_access(rewriter, inst);
  if (op.family != Family::Comparison && op.family != Family::Arithmetic && op.family != Family::Conversion)
    return false;
  const std::span<const Value> operands = rewriter.body.operands(inst);
  if (rewriter.body.is_constant(operands.front()) && rewriter.body.is_constant(operands.back())) {
    const Value folded = rewriter.fold(inst);
    return folded != Value::None && rewriter.replace(inst, folded);
  }
  if (op.family == Family::Comparison)
    return ir::is_integer(op.params[0]) && simplify_comparison(rewriter, inst);
  if (op.arity == 2) return ir::is_integer(op.result) && simplify_arithmetic(rewriter, inst);
  return simplify_conversion(rewriter, inst);
}

}  // namespace

Op for_type(Op op, Type type) { return type == Type::I32 ? op : ir::widen(op); }

int constant_bytes(Type type, std::uint64_t bits) {
  return 1 + signed_leb_bytes(type == Type::I32 ? static_cast<std::int32_t>(bits)
                                                : static_cast<std::int64_t>(bits));
}

void apply_identities(const FunctionContext& context) { Rewriter(context).run(); }

Rewriter::Rewriter(const FunctionContext& context)
    : body(context.body),
      context_(context),
      edit_(context.edit),
      uses_(count_uses(body)),
      significant_bits_(body.value_count(), 64),
      is_dropped_(body.value_count()) {}

void Rewriter::run() {
  for (const BlockId id : context_.analyses.cfg().order.nodes()) {
    const ir::Block& block = body.blocks[id];
    if (id != 0) visit_params(id);
    for (const Value inst : block.code) visit(inst);
    if (block.exit == ir::Exit::If) visit_condition(id);
  }
  for (BlockId id = 0; has_dropped_ && id < body.blocks.size(); ++id)
    edit_.remove_code_if(id, [&](Value inst) { return is_dropped_[inst] != 0; });
  edit_.finish();
}

void Rewriter::visit_condition(BlockId block) {
  Value condition = edit_.resolve(body.blocks[block].operands[0]);
  for (Value simpler = simpler_condition(*this, condition); simpler != condition;
       simpler = simpler_condition(*this, condition)) {
    acquire(simpler);
    release(std::exchange(condition, simpler));
  }
  edit_.set_exit_operand(block, 0, condition);
}

// An argument on a retreating edge has not been visited, and counts with all its bits.
void Rewriter::visit_params(BlockId block) {
  const ir::ValueList& params = body.blocks[block].params;
  for (std::size_t i = 0; i < params.size(); ++i) {
    int most = 0;
    for (const ir::EdgeRef edge : context_.analyses.cfg().incoming[block]) {
      most = std::max(most, significant_bits(edit_.resolve(body[edge].args[i])));
      if (most >= 32) break;
    }
    if (most < 32) significant_bits_[params[i]] = static_cast<std::uint8_t>(most);
  }
}

RELOOP_FLATTEN void Rewriter::visit(Value inst) {
  if (edit_.has_replacements()) edit_.map_operands(inst, [&](Value value) { return edit_.resolve(value); });
  while (apply_rule(*this, inst)) {
    if (edit_.is_replaced(inst)) return;
  }
  update_bounds(inst);
}

int Rewriter::bound_bits(Value inst) const {
  const Op op = body[inst].op;
  if (ir::info(op).family == ir::Family::Comparison) return 1;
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
  RELOOP_ASSERT(may_use(operation.op));
  edit_.rewrite(inst, operation, std::span(operands.begin(), operands.size()));
  std::for_each(old.begin(), old_end, [this](Value value) { release(value); });
  return true;
}

[[gnu::noinline]] bool Rewriter::replace(Value inst, Value by) {
  acquire(by, std::exchange(uses_[inst], 0));
  edit_.replace(inst, by);
  for (const Value value : body.operands(inst)) release(value);
  return true;
}

[[gnu::noinline]] bool Rewriter::set_operand(Value inst, std::size_t i, Value value) {
  acquire(value);
  const Value old = operand(inst, i);
  edit_.set_operand(inst, i, value);
  release(old);
  return true;
}

bool Rewriter::set_address(Value access, Value base, std::uint64_t offset) {
  ir::MemArg memarg = body[access].memarg();
  memarg.offset = offset;
  edit_.set_operation(access, ir::Operation::of_access(body[access].op, memarg));
  return set_operand(access, 0, base);
}

Value Rewriter::fold(Value inst) { return fold_constants(edit_, inst, body.operands(inst)); }

void Rewriter::convert_load(Value load, Op op) {
  edit_.set_operation(load, ir::Operation::of_access(op, body[load].memarg()));
  edit_.set_type(load, ir::info(op).result);
  update_bounds(load);
}

void Rewriter::acquire(Value value, std::uint32_t count) {
  if (!body.is_constant(value)) uses_[value] += count;
}

// Drops what nothing reads any more, so that the counts of its operands stay exact.
void Rewriter::release(Value value) {
  for (released_.assign(1, value); !released_.empty();) {
    const Value next = released_.pop_back();
    if (body.is_constant(next) || --uses_[next] != 0 || ir::info(body[next].op).is_structural ||
        effects_of(context_.module, body, next).must_run()) {
      continue;
    }
    is_dropped_[next] = 1;
    has_dropped_ = true;
    for (const Value read : body.operands(next)) released_.push_back(read);
  }
}

}  // namespace reloop::passes
