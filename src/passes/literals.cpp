// Writes long constants more briefly: one that is used often goes into a local at the function's start, and a
// float that is a small whole number is converted from an i32. An engine may really convert, so that is
// not done in loops.
//
// It must come last, since `constants` and `copies` undo them too.
#include "passes/helpers/arithmetic.h"
#include "passes/helpers/cost.h"
#include "passes/helpers/edit.h"
#include "passes/passes.h"

namespace reloop::passes {
namespace {

// A constant as the conversion of a shorter one.
struct ShortForm {
  Op conversion = Op::Nop;  // Nop: there is none
  ir::Operation source;
  int bytes = 0;
};

ShortForm find_short_form(const ir::Operation& constant) {
  struct Way {
    Op constant;
    Op there;
    Op source;
    Op back;
  };
  static constexpr Way kWays[] = {{Op::F32Const, Op::I32TruncF32S, Op::I32Const, Op::F32ConvertI32S},
                                  {Op::F64Const, Op::I32TruncF64S, Op::I32Const, Op::F64ConvertI32S},
                                  {Op::F64Const, Op::F32DemoteF64, Op::F32Const, Op::F64PromoteF32},
                                  {Op::I64Const, Op::I32WrapI64, Op::I32Const, Op::I64ExtendI32U}};
  ShortForm best{Op::Nop, constant, operation_bytes(constant)};
  for (const Way& way : kWays) {
    const std::optional<std::uint64_t> bits =
        way.constant == constant.op ? evaluate(way.there, constant.bits(), 0) : std::nullopt;
    if (!bits || evaluate(way.back, *bits, 0) != constant.bits()) continue;
    const ir::Operation source = ir::Operation::of_bits(way.source, *bits);
    if (operation_bytes(source) + 1 < best.bytes) best = {way.back, source, operation_bytes(source) + 1};
  }
  return best;
}

// Makes the short form of a constant at the end of `code`.
Value spell(ir::Body& body, Value constant, ir::InstList& code) {
  const ShortForm form = find_short_form(body[constant]);
  if (form.conversion == Op::Nop) return constant;
  const Value source = body.constant(form.source);
  return code.push_back(body.make(ir::Operation::of(form.conversion), body[constant].type, {source}));
}

// Only a parameter can give a constant a local, so the entry's code moves to a block that has them.
bool share_frequent_constants(ir::Body& body) {
  constexpr std::size_t kMostShared = 32;  // beyond 127, a local takes another byte to name
  const ValueMap<std::uint32_t> uses = count_uses(body);
  std::vector<std::pair<std::int64_t, Value>> shared;
  for (std::uint32_t i = 0; i < uses.size(); ++i) {
    if (uses[Value{i}] < 2 || !body.is_constant(Value{i})) continue;
    const std::int64_t bytes = find_short_form(body[Value{i}]).bytes;
    // The first local of a type needs a declaration.
    const std::int64_t setup = bytes + kLocalBytes + (body[Value{i}].type == Type::I32 ? 0 : 2);
    if (const std::int64_t growth = setup - uses[Value{i}] * (bytes - kLocalBytes); growth < 0)
      shared.emplace_back(growth, Value{i});
  }
  if (shared.empty()) return false;
  std::sort(shared.begin(), shared.end());
  shared.resize(std::min(shared.size(), kMostShared));

  ir::Edge edge{body.add_block()};
  Substitution substitution;
  for (const auto& [growth, constant] : shared) {
    substitution.replace(constant, body.add_param(edge.to, body[constant].type));
    edge.args.push_back(constant);
  }
  substitution.apply(body);
  body.blocks[edge.to].code = std::exchange(body.blocks[0].code, {});
  move_exit(body.blocks[0], body.blocks[edge.to]);
  body.blocks[0].set_goto(std::move(edge));
  return true;
}

bool shorten_constants(const FunctionContext& context) {
  ir::Body& body = context.body;
  bool changed = false;
  ir::InstList code;
  BlockId id = 0;
  const auto shorten = [&](Value value) {
    const bool is_long = body.is_constant(value) && body[value].type != Type::I32;
    return is_long && context.analyses.loops().loop_of(id) == graph::LoopForest::kRoot
               ? spell(body, value, code)
               : value;
  };
  for (; id < body.blocks.size(); ++id) {
    ir::Block& block = body.blocks[id];
    code.clear();
    for (const Value inst : block.code) {
      for (std::uint32_t i = 0; i < body[inst].operand_count; ++i) {
        const Value operand = shorten(body.operands(inst)[i]);
        body.operands(inst)[i] = operand;
      }
      code.push_back(inst);
    }
    // An argument of a branch is better made on its edge; and a new local is zero for nothing.
    if (block.edges.size() < 2) {
      ir::for_each_exit_use(block, [&](Value& value) {
        value = block.edges.empty() || body[value].bits() != 0 ? shorten(value) : value;
      });
    }
    if (code.size() == block.code.size()) continue;
    block.code = code;
    changed = true;
  }
  return changed;
}

}  // namespace

Changed shorten_literals(const FunctionContext& context) {
  if (context.goal == Goal::Speed) return Changed::Nothing;
  const bool shared = share_frequent_constants(context.body);
  if (shared) context.graph_changed();
  const bool shortened = shorten_constants(context);
  if (shared) return Changed::Graph;
  return shortened ? Changed::Values : Changed::Nothing;
}

}  // namespace reloop::passes
