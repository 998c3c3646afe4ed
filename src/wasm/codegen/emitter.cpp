#include "wasm/codegen/emitter.h"

#include <algorithm>
#include <utility>

#include "ir/typing.h"
#include "wasm/branch_hints.h"

namespace reloop::wasm {
namespace {

using ir::Op;
using ir::Operation;

class Emitter {
 public:
  Emitter(const Allocation& function, const Description& description, const Plan& plan, Code& code)
      : function_(function),
        description_(description),
        body_(function.body),
        plan_(plan),
        code_(code),
        out_(code.instructions),
        debugging_(function.module.debugging) {}

  void run() {
    out_.clear();
    code_.tables.clear();
    code_.clauses.clear();
    if (debugging_ == ir::Debugging::Steps) add_named_locals();
    label_ = size_of(code_.locals);
    if (plan_.dispatchers != 0) code_.locals.push_back({ir::Type::I32, kNone});
    for (const Step& step : plan_.steps) emit_step(step);
  }

 private:
  // Variable i of a function's parameters has local i already.
  void add_named_locals() {
    for (std::uint32_t variable = 0; variable < body_.variables.size(); ++variable) {
      const bool is_param = variable < body_.blocks[0].params.size();
      named_locals_.push_back(is_param ? variable : size_of(code_.locals));
      if (!is_param && body_.has_own_local(variable))
        code_.locals.push_back({body_.variables[variable].type, variable});
    }
  }

  // The origin of a block's own branch, return or trap.
  [[nodiscard]] Origin origin_of(BlockId block) const {
    return debugging_ == ir::Debugging::None ? Origin::block(block)
                                             : Origin::source(body_.blocks[block].position);
  }

  [[nodiscard]] Origin origin_of(const Step& step) const {
    switch (step.kind) {
      case StepKind::Block:
      case StepKind::Loop:
      case StepKind::Try:
      case StepKind::Landing:
      case StepKind::Else:
      case StepKind::End: return {};
      case StepKind::Br: return origin_;  // it ends what came before it
      case StepKind::EdgeCode:
        if (debugging_ != ir::Debugging::None) return origin_of(description_.graph.edges()[step.id].from);
        return Origin::edge(description_.edges[step.id]);
      case StepKind::HandlerCode: return Origin::edge(description_.handlers[step.id]);
      case StepKind::SetLabel:
      case StepKind::IfLabel:
      case StepKind::BrIfLabel:
      case StepKind::BrTableLabel: return Origin::dispatcher();
      default: return step.id == kNone ? Origin() : origin_of(step.id);
    }
  }

  void emit_step(const Step& step) {
    origin_ = origin_of(step);
    switch (step.kind) {
      case StepKind::Block: return open(Op::Block, 0);
      case StepKind::Loop: return open(Op::Loop, 0);
      case StepKind::If:
        push_operands(step);
        open(Op::If, -1);
        return hint(step);
      case StepKind::IfLabel: push_label_test(step); return open(Op::If, -1);
      case StepKind::Else: leave_room(1); return add(Op::Else, 0);
      case StepKind::End:
        leave_room(2);
        add(Op::End, 0);
        return leave_room(1);
      case StepKind::Br: leave_room(1); return add(Op::Br, 0, step.depth);
      case StepKind::BrIf:
        push_operands(step);
        add(Op::BrIf, -1, step.depth);
        return hint(step);
      case StepKind::BrIfLabel: push_label_test(step); return add(Op::BrIf, -1, step.depth);
      case StepKind::BrTable: return emit_table(step);
      case StepKind::BrTableLabel: return emit_label_table(step);
      case StepKind::Code: return emit_code(step.id);
      case StepKind::EdgeCode: return emit_copies(function_.copies_on(description_.edges[step.id]));
      case StepKind::SetLabel: add(Op::I32Const, 1, step.id); return add(Op::LocalSet, -1, label_);
      case StepKind::Try: return open_try_table(step);
      case StepKind::Landing: return open_landing(step.id);
      case StepKind::HandlerCode: return emit_handler_code(step.id);
      case StepKind::SetLabelToValue: return set_label_to_value(step);
      case StepKind::Return:
        push_operands(step);
        if (step.implicit && debugging_ != ir::Debugging::Steps) return;
        return add(Op::Return, -static_cast<int>(body_.blocks[step.id].operands.size()));
      case StepKind::Unreachable:
        if (step.id == kNone || !has_left(step.id)) add(Op::Unreachable, 0);
    }
  }

  void add(Op op, int stack_change, std::uint32_t index = 0) { add(Operation::of(op, index), stack_change); }

  void add(const Operation& operation, int stack_change) {
    Instruction& added = out_.emplace_back();
    static_cast<Operation&>(added) = operation;
    added.origin = origin_;
    added.stack_change = static_cast<std::int16_t>(stack_change);
  }

  // For use_block_results.
  void leave_room(int instructions) {
    for (int i = 0; i < instructions; ++i) out_.emplace_back();
  }

  void hint(const Step& step) {
    const float taken = body_.blocks[step.id].edges[step.negate ? 1 : 0].weight;
    const float other = body_.blocks[step.id].edges[step.negate ? 0 : 1].weight;
    if (taken != other && std::max(taken, other) >= kHintRatio * std::min(taken, other))
      out_.back().is_taken = taken > other;
  }

  void open(Op op, int stack_change) { add(Operation::of_type(op, ir::Type::Void), stack_change); }

  [[nodiscard]] bool just_set(std::uint32_t local) const {
    return !out_.empty() && out_.back().op == Op::LocalSet && out_.back().local() == local;
  }

  // A parameter's local is written by values with readers of their own, and a copied block reads twice.
  void get(ir::Value value, bool is_last_use) {
    const bool has_one_reader =
        function_.form.uses[value] == 1 && body_[value].op != Op::Param && plan_.copied_blocks == 0;
    get_local(function_.local_of(value), is_last_use, is_last_use && has_one_reader);
  }

  void get_local(std::uint32_t local, bool is_last_use, bool is_only_use) {
    if (!just_set(local)) {
      add(Op::LocalGet, 1, local);
      out_.back().is_last_use = is_last_use;
      out_.back().is_only_use = is_only_use;
    } else if (is_last_use) {
      out_.pop_back();
    } else {
      out_.back().op = Op::LocalTee;
      out_.back().stack_change = 0;
    }
  }

  void compute(ir::Value value) {
    const ir::Inst& inst = body_[value];
    add(inst, static_cast<int>(body_.result_count(value)) - inst.operand_count);
    if (inst.op == Op::LocalGet || inst.op == Op::LocalSet)
      out_.back().set_local(named_locals_[inst.local()]);
    if (inst.op != Op::Select || !ir::is_reference(inst.type)) return;
    out_.back().op = Op::SelectTyped;
    out_.back().set_named_type(inst.type);
  }

  void emit_items(ItemIndex from, ItemIndex to) {
    if (debugging_ == ir::Debugging::None) return emit_run(from, to);
    // An instruction has its position from the first push of an operand, so that a breakpoint stops before
    // those, up to the stores of its results.
    const Origin outer = origin_;
    const auto is_instruction = [&](Item item) {
      return item.kind == Item::Compute && !body_.is_constant(item.value);
    };
    const auto takes_result = [](Item item) {
      return item.kind == Item::Set || item.kind == Item::Tee || item.kind == Item::Drop;
    };
    const List<Item>& items = function_.form.items;
    while (from < to) {
      ItemIndex end = from;
      while (end < to && !is_instruction(items[end])) ++end;
      const ir::Value inst = end < to ? items[end++].value : ir::Value::None;
      while (end < to && takes_result(items[end])) ++end;
      origin_ = inst == ir::Value::None ? outer : Origin::source(body_.position(inst));
      emit_run(std::exchange(from, end), end);
    }
    origin_ = outer;
  }

  RELOOP_FLATTEN void emit_run(ItemIndex from, ItemIndex to) {
    for (ItemIndex position = from; position < to; ++position) {
      const auto [value, kind] = function_.form.items[position];
      switch (kind) {
        case Item::Compute: compute(value); break;
        case Item::Get: get(value, function_.live.is_last_use(position)); break;
        case Item::Set: add(Op::LocalSet, -1, function_.local_of(value)); break;
        case Item::Tee: add(Op::LocalTee, 0, function_.local_of(value)); break;
        case Item::Drop: add(Operation::of_type(Op::Drop, body_[value].type), -1); break;
        case Item::Begin:
        case Item::Exit: break;
      }
    }
  }

  void emit_code(BlockId block) {
    const BlockItems& items = function_.form.blocks[block];
    if (body_.blocks[block].tags.empty()) {
      emit_items(items.begin, items.operands);
      if (body_.blocks[block].exit != ir::Exit::Goto) return;
      // A jump may need no code, and a breakpoint on its line needs some.
      const bool has_own_line = origin_ != Origin() && (out_.empty() || out_.back().origin != origin_);
      if (debugging_ == ir::Debugging::Steps && has_own_line) add(Op::Nop, 0);
      return emit_copies(function_.copies_hoisted_to(block));
    }
    emit_items(items.begin, items.branch);
    emit_copies(function_.copies_hoisted_to(block));
    emit_items(items.branch, items.branch + 1);
    out_.back().has_handlers = true;
    emit_items(items.branch + 1, items.operands);
  }

  // Whether the last instruction is the block's own tail call or throw. The end of a try_table may follow
  // that.
  [[nodiscard]] bool has_left(BlockId block) const {
    return body_.blocks[block].exit != ir::Exit::Unreachable && ir::info(out_.back().op).leaves;
  }

  [[nodiscard]] Clause clause_of(ir::EdgeRef edge, std::uint32_t depth = 0) const {
    return {body_.blocks[edge.from].tag_of(edge.index), body_.takes_exception(body_[edge]), depth};
  }

  [[nodiscard]] Clause clause_of(HandlerId handler) const {
    const BlockId from = description_.graph.handlers()[handler].from;
    return clause_of({from, description_.handlers[handler] - function_.cfg.graph.first_edge[from]});
  }

  [[nodiscard]] List<ir::Type, 4> payload_of(const Clause& clause) const {
    const std::span<const ir::Type> values = function_.module.tag_values(clause.tag);
    List<ir::Type, 4> payload(values.begin(), values.end());
    if (clause.has_ref) payload.push_back(ir::Type::ExnRef);
    return payload;
  }

  void open_try_table(const Step& step) {
    const std::span<const std::uint32_t> depths = plan_.depths(step);
    add(Operation::of_try_table({size_of(code_.clauses), size_of(depths)}), 0);
    std::uint32_t index = body_.blocks[step.id].first_handler();
    for (const std::uint32_t depth : depths) code_.clauses.push_back(clause_of({step.id, index++}, depth));
  }

  void open_landing(HandlerId handler) {
    const Clause clause = clause_of(handler);
    const auto payload = payload_of(clause);
    if (payload.size() <= 1)
      return add(Operation::of_type(Op::Block, payload.empty() ? ir::Type::Void : payload[0]), 0);
    add(Operation::of_block(function_.module.tags[clause.tag].payload_types[clause.has_ref ? 1 : 0],
                            size_of(payload)),
        0);
  }

  // As on any edge, the locals are all read before one is written. The payload lies under what is read, and
  // several handlers may share this code, so it knows nothing of which reads are the last.
  void emit_handler_code(HandlerId handler) {
    const std::span<const Copy> copies = function_.copies_on(description_.handlers[handler]);
    const Clause clause = clause_of(handler);
    const auto payload = payload_of(clause);
    std::vector<List<std::uint32_t, 1>> receivers(payload.size());
    Worklist<std::uint32_t> written;
    for (const Copy& copy : copies) {
      if (body_.is_caught(copy.source)) {
        const std::uint32_t position = std::min(body_[copy.source].payload_position(), size_of(payload) - 1);
        receivers[position].push_back(function_.local_of(copy.web));
        continue;
      }
      if (body_.is_constant(copy.source)) {
        compute(copy.source);
      } else {
        add(Op::LocalGet, 1, function_.local_of(copy.source));
      }
      written.push_back(function_.local_of(copy.web));
    }
    while (!written.empty()) add(Op::LocalSet, -1, written.pop_back());
    for (std::size_t position = payload.size(); position-- > 0;) {
      List<std::uint32_t, 1>& locals = receivers[position];
      if (locals.empty()) add(Operation::of_type(Op::Drop, payload[position]), -1);
      while (locals.size() > 1) add(Op::LocalTee, 0, locals.pop_back());
      if (!locals.empty()) add(Op::LocalSet, -1, locals[0]);
    }
  }

  // Hoisted copies run with the condition already on the stack, as they may overwrite what it reads.
  void push_operands(const Step& step) {
    emit_items(function_.form.blocks[step.id].operands, function_.form.blocks[step.id].exit);
    if (step.negate) {
      switch (function_.negate_cost(step.id)) {
        case -1: out_.pop_back(); break;
        case 0: out_.back().op = *ir::negated_comparison(out_.back().op); break;
        default: add(Op::I32Eqz, 0);
      }
    }
    emit_copies(function_.copies_hoisted_to(step.id));
  }

  // Whether the source is made in the copy's own block, for that copy alone.
  [[nodiscard]] bool lives_only_for(const Copy& copy) const {
    return function_.form.uses[copy.source] == 1 && copy.edge != kNone &&
           function_.live.of(copy.source).front().from >= function_.form.blocks[copy.block].begin;
  }

  // All sources are read, onto the stack, before any local is written. Constants depend on nothing, and go
  // last.
  void emit_copies(std::span<Copy> copies) {
    if (copies.empty()) return;
    const auto is_constant = [&](const Copy& copy) { return body_.is_constant(copy.source); };
    const auto fresh = std::find_if(copies.begin(), copies.end(), [&](const Copy& copy) {
      return !is_constant(copy) && just_set(function_.local_of(copy.source));
    });
    if (fresh != copies.end()) std::rotate(copies.begin(), fresh, fresh + 1);
    for (const Copy& copy : copies) {
      if (is_constant(copy)) continue;
      get(copy.source, lives_only_for(copy));
    }
    for (auto copy = copies.rbegin(); copy != copies.rend(); ++copy) {
      if (!is_constant(*copy)) add(Op::LocalSet, -1, function_.local_of(copy->web));
    }
    for (const Copy& copy : copies) {
      if (!is_constant(copy)) continue;
      compute(copy.source);
      add(Op::LocalSet, -1, function_.local_of(copy.web));
    }
  }

  void emit_table(const Step& step) {
    push_operands(step);
    const auto depths = plan_.depths(step);
    const std::uint32_t first = size_of(code_.tables);
    for (const std::uint32_t edge : body_.blocks[step.id].edges_by_value())
      code_.tables.push_back(depths[edge]);
    code_.tables.push_back(depths.back());
    add(Operation::of(Op::BrTable, first, size_of(code_.tables) - first), -1);
  }

  void set_label_to_value(const Step& step) {
    push_operands(step);
    origin_ = Origin::dispatcher();
    if (step.depth != kNone) {
      add(Op::LocalTee, 0, label_);
      add(Op::I32Const, 1, step.depth);
      get_local(label_, false, false);
      add(Op::I32Const, 1, step.depth);
      add(Op::I32LtU, -1);
      add(Op::Select, -2);
    }
    add(Op::LocalSet, -1, label_);
  }

  void push_label_test(const Step& step) {
    get_local(label_, false, false);
    if (step.id != 1) {
      add(Op::I32Const, 1, step.id);
      add(step.negate ? Op::I32LtU : Op::I32GeU, -1);
    } else if (step.negate) {
      add(Op::I32Eqz, 0);
    }
  }

  void emit_label_table(const Step& step) {
    get_local(label_, false, false);
    if (step.id != 0) {
      add(Op::I32Const, 1, step.id);
      add(Op::I32Sub, -1);
    }
    const auto depths = plan_.depths(step);
    add(Operation::of(Op::BrTable, size_of(code_.tables), size_of(depths)), -1);
    code_.tables.insert(code_.tables.end(), depths.begin(), depths.end());
  }

  const Allocation& function_;
  const Description& description_;
  const ir::Body& body_;
  const Plan& plan_;
  Code& code_;
  List<Instruction>& out_;
  ir::Debugging debugging_;
  std::vector<std::uint32_t> named_locals_;  // for each variable that has a local of its own
  Origin origin_;
  std::uint32_t label_ = 0;
};

}  // namespace

void emit(const Allocation& function, const Description& description, const Plan& plan, Code& code) {
  Emitter(function, description, plan, code).run();
}

}  // namespace reloop::wasm
