#include "passes/memory/stack_frame.h"

#include <algorithm>
#include <map>

#include "ir/statics.h"
#include "ir/typing.h"
#include "passes/helpers/queries.h"
#include "passes/memory/offsets.h"
#include "support/failure.h"

namespace reloop::passes {
namespace {

class FrameBuilder {
 public:
  FrameBuilder(const ir::Module& module, const StackRules& rules, Editor& edit)
      : module_(module), rules_(rules), edit_(edit), body_(edit.body()) {}

  bool run() {
    survey();
    const std::vector<std::uint32_t> offsets = place_slots();
    edit_.at(first_position(), [&] { open_frame(); });
    if (rules_.restores_when_caught) restore_when_caught();
    if (moves_pointer_) {
      for (BlockId id = 0, count = size_of(body_.blocks); id < count; ++id) release_at_exit(id);
      for (BlockId id = 0, count = size_of(body_.blocks); rules_.sees_exceptions && id < count; ++id)
        release_when_thrown(id);
    }
    for (BlockId id = 0, count = size_of(body_.blocks); is_dynamic_ && id < count; ++id) lower_dynamic(id);
    replace_slots(offsets);
    return cleanup_ != kNone;
  }

 private:
  Value number(std::uint64_t bits) { return edit_.constant(Type::I32, bits); }
  Value append(BlockId block, Op op, Value a, Value b) {
    return edit_.append(block, ir::Operation::of(op), Type::I32, {a, b});
  }
  Value get_pointer() { return edit_.make(ir::Operation::of(Op::GlobalGet, rules_.pointer), Type::I32); }
  Value set_pointer(Value value) {
    return edit_.make(ir::Operation::of(Op::GlobalSet, rules_.pointer), Type::Void, {value});
  }

  // Runs `add`, which appends to the block, so that its code comes before the block's last instruction.
  template <class Add>
  void before_last(BlockId id, const Add& add) {
    const Value last = body_.blocks[id].code.back();
    edit_.truncate_code(id, body_.blocks[id].code.size() - 1);
    add();
    edit_.append(id, last);
  }

  // An addition that stays inside a slot cannot wrap round, and is marked so while the slot is still in
  // sight.
  void survey() {
    for (const ir::Block& block : body_.blocks) {
      for (const Value inst : block.code) {
        const ir::OpInfo& op = ir::info(body_[inst].op);
        has_calls_ |= op.family == ir::Family::Call && !op.leaves;
        if (body_[inst].op == Op::Stack) {
          slots_.push_back(inst);
        } else if (op.family == ir::Family::Stack) {
          is_dynamic_ = true;
        } else if (body_[inst].op == Op::I32Add && body_[displacement_of(body_, inst).base].op == Op::Stack) {
          edit_.set_operation(inst, ir::Operation::of(Op::AddressAdd));
        }
      }
    }
  }

  // Small offsets take fewer bytes, so the slots with most uses for their size come first.
  std::vector<std::uint32_t> place_slots() {
    const ValueMap<std::uint32_t> uses = count_uses(body_);
    const auto weight = [&](Value a, Value b) { return std::uint64_t{uses[a]} * (body_[b].slot_size() + 1); };
    std::stable_sort(slots_.begin(), slots_.end(),
                     [&](Value a, Value b) { return weight(a, b) > weight(b, a); });
    std::vector<std::uint32_t> offsets;
    for (const Value slot : slots_) {
      align_ = std::max(align_, body_[slot].slot_alignment());
      size_ = aligned(size_, body_[slot].slot_alignment());
      offsets.push_back(static_cast<std::uint32_t>(size_));
      size_ += std::max(body_[slot].slot_size(), 1U);
    }
    if (size_ > ir::kMostSlotBytes) fail("its stack slots take more than 1 GiB");
    size_ = aligned(size_, ir::kStackAlignment);
    // While nothing is called, nothing else can take the memory below the pointer.
    moves_pointer_ = is_dynamic_ || (size_ > 0 && has_calls_);
    return offsets;
  }

  // Ends `block` with a test, and returns the block in which to go on.
  BlockId trap_if(BlockId block, Value condition) {
    if (trap_ == kNone) {
      trap_ = edit_.add_block();
      edit_.set_ending(trap_, {});
    }
    edit_.merge_ending_position(trap_, body_.position(condition));
    const BlockId next = edit_.add_block();
    edit_.set_ending(block, ir::Ending::branch(condition, {trap_}, {next}));
    return next;
  }

  // A frame that does not fit is reported where an engine reports an overflow of its own stack.
  [[nodiscard]] ir::Position first_position() const {
    for (const Value inst : body_.blocks[0].code) {
      if (body_.position(inst) != ir::Position::None) return body_.position(inst);
    }
    return body_.blocks[0].position;
  }

  void open_frame() {
    const BlockId rest = edit_.split_block(0, 0);
    BlockId block = 0;
    entry_pointer_ = frame_ = edit_.append(block, get_pointer());
    if (size_ > 0) {
      if (rules_.limit) {
        const std::uint64_t least = aligned(*rules_.limit, align_) + size_;
        block = trap_if(
            block, append(block, Op::I32LtU, frame_, number(std::min<std::uint64_t>(least, UINT32_MAX))));
      }
      frame_ = append(block, Op::I32Sub, frame_, number(size_));
      if (align_ > ir::kStackAlignment) frame_ = append(block, Op::I32And, frame_, number(0 - align_));
      if (moves_pointer_) edit_.append(block, set_pointer(frame_));
    }
    edit_.set_goto(block, {rest});
  }

  void release(BlockId block) {
    const bool is_above_frame = size_ > 0 && align_ == ir::kStackAlignment;
    edit_.append(block, set_pointer(is_above_frame ? append(block, Op::I32Add, frame_, number(size_))
                                                   : entry_pointer_));
  }

  void release_at_exit(BlockId id) {
    const ir::Exit exit = body_.blocks[id].exit;
    if (exit == ir::Exit::Return) release(id);
    if (exit == ir::Exit::TailCall || (exit == ir::Exit::Throw && body_.blocks[id].tags.empty()))
      before_last(id, [&] { release(id); });
  }

  // The handler that releases the frame, and throws the exception on.
  ir::Edge cleanup_handler() {
    if (!rules_.may_use_exnref)
      fail(
          "releasing its stack slots when an exception passes needs the feature 'exnref', which is disabled");
    if (cleanup_ == kNone) {
      cleanup_ = edit_.add_block();
      const Value exception = edit_.add_param(cleanup_, Type::ExnRef);
      release(cleanup_);
      edit_.append(cleanup_, ir::Operation::of(Op::ThrowRef), Type::Void, {exception});
      edit_.set_ending(cleanup_, {ir::Exit::Throw});
    }
    return {cleanup_, ir::kColdWeight, {edit_.caught(ir::Operation::kWholeException, Type::ExnRef)}};
  }

  void release_when_thrown(BlockId id) {
    if (!body_.blocks[id].tags.empty()) {
      if (body_.blocks[id].catches_all() || !ir::may_throw(module_, body_[body_.blocks[id].code.back()]))
        return;
      ir::Ending ending = edit_.take_ending(id);
      ending.add_handler(ir::kAnyTag, cleanup_handler());
      return edit_.set_ending(id, std::move(ending));
    }
    const auto length = [&] { return body_.blocks[id].code.size(); };
    for (std::size_t end = length(); end > 0; end = std::min(end - 1, length())) {
      const ir::Operation last = body_[body_.blocks[id].code[end - 1]];
      if (ir::info(last.op).leaves || !ir::may_throw(module_, last)) continue;
      ir::Ending ending = ir::Ending::jump({edit_.split_block(id, end)});
      ending.exit = ir::Exit::Try;
      ending.add_handler(ir::kAnyTag, cleanup_handler());
      edit_.set_ending(split_after_earlier_call(id), std::move(ending));
    }
  }

  // A block with handlers has one call, even if its others never throw. Returns the block that has the last.
  BlockId split_after_earlier_call(BlockId id) {
    for (std::size_t end = body_.blocks[id].code.size() - 1; end > 0; --end) {
      if (!ir::info(body_[body_.blocks[id].code[end - 1]].op).effects.may_throw) continue;
      const BlockId rest = edit_.split_block(id, end);
      edit_.set_goto(id, {rest});
      return rest;
    }
    return id;
  }

  // Where the stack grows, the pointer is read before each call. Elsewhere all calls have the same.
  void restore_when_caught() {
    std::map<std::pair<BlockId, Value>, std::vector<ir::EdgeRef>> handlers;
    for (BlockId id = 0; id < body_.blocks.size(); ++id) {
      if (body_.blocks[id].exit != ir::Exit::Try) continue;
      Value pointer = frame_;
      if (is_dynamic_) before_last(id, [&] { pointer = edit_.append(id, get_pointer()); });
      const ir::Block& block = body_.blocks[id];
      for (std::uint32_t edge = block.first_handler(); edge < block.edges.size(); ++edge)
        handlers[{block.edges[edge].to, pointer}].push_back({id, edge});
    }
    for (const auto& [target, edges] : handlers)
      edit_.append(edit_.split_edges(edges), set_pointer(target.second));
  }

  // Last instruction first, so that each moves once when the block is split.
  void lower_dynamic(BlockId id) {
    for (std::size_t at = body_.blocks[id].code.size(); at-- > 0;) {
      const Value inst = body_.blocks[id].code[at];
      if (body_[inst].op == Op::StackSave)
        edit_.set_operation(inst, ir::Operation::of(Op::GlobalGet, rules_.pointer));
      if (body_[inst].op == Op::StackRestore)
        edit_.set_operation(inst, ir::Operation::of(Op::GlobalSet, rules_.pointer));
      if (body_[inst].op != Op::StackGrow) continue;
      const BlockId rest = edit_.split_block(id, at + 1);
      edit_.truncate_code(id, at);
      const Value size = body_.operands(inst)[0];
      const Value pointer = edit_.append(id, get_pointer());
      BlockId block = id;
      if (rules_.limit) {
        const Value room = append(id, Op::I32Sub, pointer, number(*rules_.limit));
        edit_.at(body_.position(inst), [&] { block = trap_if(id, append(id, Op::I32LtU, room, size)); });
      }
      const std::array operands{append(block, Op::I32Sub, pointer, size), number(0 - ir::kStackAlignment)};
      edit_.rewrite(inst, ir::Operation::of(Op::I32And), operands);
      edit_.append(block, set_pointer(edit_.append(block, inst)));
      edit_.set_goto(block, {rest});
    }
  }

  // An instruction that needs a slot's address works it out on the spot, which spares the engine a register.
  void replace_slots(const std::vector<std::uint32_t>& offsets) {
    if (slots_.empty()) return;
    ValueMap<bool> is_slot(body_.value_count());
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      is_slot[slots_[i]] = offsets[i] != 0;
      edit_.rewrite(slots_[i], ir::Operation::of(Op::AddressAdd), std::array{frame_, number(offsets[i])});
      if (offsets[i] == 0) edit_.replace(slots_[i], frame_);
    }
    for (BlockId id = 0; id < body_.blocks.size(); ++id) {
      ir::InstList code;
      for (const Value inst : body_.blocks[id].code) {
        edit_.map_operands(inst, [&](Value operand) {
          const bool is_copied = index_of(operand) < is_slot.size() && is_slot[operand];
          return is_copied ? code.push_back(edit_.clone(body_, operand)) : operand;
        });
        code.push_back(inst);
      }
      edit_.set_code(id, std::move(code));
    }
    edit_.finish();
  }

  const ir::Module& module_;
  const StackRules& rules_;
  Editor& edit_;
  const ir::Body& body_;
  std::vector<Value> slots_;
  std::uint64_t size_ = 0;
  std::uint32_t align_ = ir::kStackAlignment;
  bool has_calls_ = false;
  bool is_dynamic_ = false;
  bool moves_pointer_ = false;
  Value entry_pointer_ = Value::None;
  Value frame_ = Value::None;
  BlockId trap_ = kNone;
  BlockId cleanup_ = kNone;
};

}  // namespace

std::uint64_t most_frame_bytes(const ir::Body& body) {
  std::uint64_t bytes = 0;
  std::uint64_t align = ir::kStackAlignment;
  for (const ir::Block& block : body.blocks) {
    for (const Value inst : block.code) {
      if (body[inst].op != Op::Stack) continue;
      bytes += std::uint64_t{body[inst].slot_size()} + body[inst].slot_alignment();
      align = std::max<std::uint64_t>(align, body[inst].slot_alignment());
    }
  }
  return bytes + align;
}

bool build_frame(const ir::Module& module, const StackRules& rules, Editor& edit) {
  return FrameBuilder(module, rules, edit).run();
}

}  // namespace reloop::passes
