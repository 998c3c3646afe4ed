#include "passes/memory/offsets.h"

namespace reloop::passes {
namespace {

// Where every edge gives a parameter a sum with one constant, the edges come to pass what that is added to,
// and the sum is taken in the parameter's block:
//
//   a: goto c(address.add p 8)                  a: goto c(p)
//   b: goto c(address.add q 8)      becomes     b: goto c(q)
//   c(x): load x                                c(y): load (address.add y 8)
class ParamOffsets {
 public:
  explicit ParamOffsets(Editor& edit)
      : edit_(edit), body_(edit.body()), sum_of_(body_.value_count(), Value::None) {}

  void run() {
    const ir::Cfg cfg(body_);
    bool any = false;
    for (const BlockId id : cfg.order.nodes().subspan(1)) {
      for (std::size_t i = 0; i < body_.blocks[id].params.size(); ++i) {
        const Value offset = addend_of(body_[cfg.incoming[id][0]].args[i]);
        const auto adds_offset = [&](ir::EdgeRef edge) { return addend_of(body_[edge].args[i]) == offset; };
        if (offset == Value::None ||
            !std::all_of(cfg.incoming[id].begin(), cfg.incoming[id].end(), adds_offset))
          continue;
        const Value param = body_.blocks[id].params[i];
        sum_of_[param] = edit_.make(ir::Operation::of(Op::AddressAdd), Type::I32, {param, offset});
        any = true;
      }
    }
    for (BlockId id = 0; any && id < body_.blocks.size(); ++id) rename_uses(id);
    for (BlockId id = 0; any && id < body_.blocks.size(); ++id) pass_bases(id);
  }

 private:
  [[nodiscard]] Value renamed(Value value) const {
    return index_of(value) < sum_of_.size() && sum_of_[value] != Value::None ? sum_of_[value] : value;
  }

  // None unless it is a constant.
  [[nodiscard]] Value addend_of(Value value) const {
    const Value sum = renamed(value);
    const bool is_displaced = body_[sum].op == Op::AddressAdd && body_.is_constant(body_.operands(sum)[1]);
    return is_displaced ? body_.operands(sum)[1] : Value::None;
  }

  void rename_uses(BlockId id) {
    const auto rename = [&](Value value) { return renamed(value); };
    for (const Value inst : body_.blocks[id].code) edit_.map_operands(inst, rename);
    edit_.map_exit_uses(id, rename);
    ir::InstList code;
    for (const Value param : body_.blocks[id].params) {
      if (sum_of_[param] != Value::None) code.push_back(sum_of_[param]);
    }
    edit_.prepend_code(id, std::move(code));
  }

  void pass_bases(BlockId id) {
    for (std::uint32_t index = 0; index < body_.blocks[id].edges.size(); ++index) {
      const ir::Edge& edge = body_.blocks[id].edges[index];
      for (std::size_t i = 0; i < edge.args.size(); ++i) {
        if (sum_of_[body_.blocks[edge.to].params[i]] != Value::None)
          edit_.set_argument({id, index}, i, body_.operands(edge.args[i])[0]);
      }
    }
  }

  Editor& edit_;
  const ir::Body& body_;
  ValueMap<Value> sum_of_;  // what a parameter's uses come to read
};

}  // namespace

Displaced displacement_of(const ir::Body& body, Value address) {
  constexpr int kMostSteps = 8;
  Displaced vouched{address};
  Displaced reached{address};
  for (int step = 0; step < kMostSteps; ++step) {
    const Op op = body[reached.base].op;
    if (op != Op::AddressAdd && op != Op::I32Add) break;
    const std::span<const Value> operands = body.operands(reached.base);
    if (!body.is_constant(operands[1])) break;
    const bool is_vouched = op == Op::AddressAdd && vouched.base == reached.base;
    reached = {operands[0], reached.offset + body[operands[1]].bits()};
    if (is_vouched) vouched = reached;
  }
  const ir::Operation& base = body[reached.base];
  return base.op == Op::Stack && reached.offset <= base.slot_size() ? reached : vouched;
}

void fold_offsets(Editor& edit) {
  const ir::Body& body = edit.body();
  ParamOffsets(edit).run();
  Worklist<Value> sums;
  for (const ir::Block& block : body.blocks) {
    for (const Value inst : block.code) {
      const Op op = body[inst].op;
      if (op == Op::AddressAdd) sums.push_back(inst);
      if (!ir::has_memarg(op)) continue;
      const Displaced address = displacement_of(body, body.operands(inst)[0]);
      ir::Operation access = body[inst];
      if (address.offset == 0 || access.memarg().offset > UINT32_MAX ||
          access.memarg().offset + address.offset > UINT32_MAX)
        continue;
      access.set_offset(access.memarg().offset + address.offset);
      edit.set_operation(inst, access);
      edit.set_operand(inst, 0, address.base);
    }
  }
  for (const Value sum : sums) edit.set_operation(sum, ir::Operation::of(Op::I32Add));
}

}  // namespace reloop::passes
