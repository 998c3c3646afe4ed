// Writes long constants more briefly: one that is used often goes into a local at the function's start, and a
// float that is a small whole number is converted from an i32. An engine may really convert, so that is
// not done in loops.
//
// It must come last, since `constants` and `copies` undo them too.
#include "passes/helpers/arithmetic.h"
#include "passes/helpers/cost.h"
#include "passes/helpers/queries.h"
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
Value spell(Editor& edit, Value constant, ir::InstList& code) {
  const ir::Body& body = edit.body();
  const ShortForm form = find_short_form(body[constant]);
  if (form.conversion == Op::Nop) return constant;
  const Value source = edit.constant(form.source);
  return code.push_back(edit.make(ir::Operation::of(form.conversion), body[constant].type, {source}));
}

// Only a parameter can give a constant a local, so the entry's code moves to a block that has them.
void share_frequent_constants(Editor& edit, FrameBudget& frame) {
  const ir::Body& body = edit.body();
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
  std::sort(shared.begin(), shared.end());
  std::size_t count = 0;
  while (count < std::min(shared.size(), kMostShared) &&
         frame.try_spend(slot_bytes(body[shared[count].second].type)))
    ++count;
  if (count == 0) return;
  shared.resize(count);

  ir::Edge edge{edit.split_block(0, 0)};
  for (const auto& [growth, constant] : shared) {
    edit.replace(constant, edit.add_param(edge.to, body[constant].type));
    edge.args.push_back(constant);
  }
  edit.finish();  // The new edge must keep the constants themselves.
  edit.set_goto(0, std::move(edge));
  edit.finish();
}

void shorten_constants(const FunctionContext& context) {
  const ir::Body& body = context.body;
  Editor& edit = context.edit;
  ir::InstList code;
  BlockId id = 0;
  const auto shorten = [&](Value value) {
    const bool is_long = body.is_constant(value) && body[value].type != Type::I32;
    return is_long && context.analyses.loops().loop_of(id) == graph::LoopForest::kRoot
               ? spell(edit, value, code)
               : value;
  };
  for (; id < body.blocks.size(); ++id) {
    const ir::Block& block = body.blocks[id];
    code.clear();
    for (const Value inst : block.code) {
      edit.map_operands(inst, shorten);
      code.push_back(inst);
    }
    // An argument of a branch is better made on its edge; and a new local is zero for nothing.
    if (block.edges.size() < 2 && block.tags.empty()) {
      edit.map_exit_uses(id, [&](Value value) {
        return block.edges.empty() || !body[value].is_zero() ? shorten(value) : value;
      });
    }
    if (code.size() != block.code.size()) edit.set_code(id, code);
  }
}

}  // namespace

void shorten_literals(const FunctionContext& context) {
  share_frequent_constants(context.edit, context.frame);
  shorten_constants(context);
}

}  // namespace reloop::passes
