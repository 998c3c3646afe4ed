#include "wasm/codegen/peephole.h"

#include <algorithm>
#include <span>
#include <utility>

#include "support/table.h"

namespace reloop::wasm {
namespace {

using ir::Op;

// Follows the height of the stack within the innermost scope, and keeps a list of marks for each arm.
class ArmWalker {
 public:
  int height = 0;
  Worklist<std::uint32_t> marks;  // those of the outer arms first

  [[nodiscard]] std::size_t first_mark() const { return arms_.empty() ? 0 : arms_.back().first_mark; }
  [[nodiscard]] bool is_in_loop_arm() const { return !arms_.empty() && arms_.back().is_loop; }

  void step(const Instruction& instruction) {
    height += instruction.stack_change;
    const ir::Family family = ir::info(instruction.op).family;
    if (family == ir::Family::Scope || family == ir::Family::ArmEnd) change_arm(instruction);
  }

 private:
  void change_arm(const Instruction& instruction) {
    if (opens_scope(instruction.op)) {
      const int results = static_cast<int>(instruction.scope_results());
      arms_.push_back({height + results, marks.size(), instruction.op == Op::Loop});
      height = 0;
    } else {
      marks.truncate(first_mark());
      height = instruction.op == Op::End ? arms_.back().height_after : 0;
      if (instruction.op == Op::End) arms_.pop_back();
    }
  }

  struct Arm {
    int height_after;
    std::size_t first_mark;
    bool is_loop;
  };

  Worklist<Arm> arms_;
};

// V8 copies the stack at each merge, so only a few values are left to wait on it.
constexpr std::size_t kMostWaiting = 8;

}  // namespace

void sweep(Code& code) {
  code.instructions.erase_if([](const Instruction& instruction) { return instruction.op == Op::Nop; });
}

RELOOP_FLATTEN void keep_on_stack(Code& code) {
  List<Instruction>& at = code.instructions;
  Worklist<std::uint32_t> last_access(code.locals.size(), kNone);
  std::uint32_t straight_from = 0;
  bool any = false;
  // It marks the statements that set a local, and that no waiting value has been taken from under.
  ArmWalker walker;
  for (std::uint32_t i = 0; i < at.size(); ++i) {
    const Instruction& instruction = at[i];
    if (is_control(instruction)) straight_from = i;
    const std::uint32_t set =
        accesses_local(instruction.op) ? std::exchange(last_access[instruction.local()], i) : kNone;
    if (instruction.is_last_use && set != kNone && (instruction.is_only_use || set > straight_from)) {
      auto& marks = walker.marks;
      const auto from = marks.end() - static_cast<std::ptrdiff_t>(
                                          std::min(marks.size() - walker.first_mark(), kMostWaiting));
      const auto mark = std::find(from, marks.end(), set);
      // With one plain push in between, the operands of an instruction that commutes may come either way
      // round.
      const bool commutes = walker.height == 1 && set + 2 == i && at[i - 1].stack_change == 1 &&
                            i + 1 < at.size() && ir::info(at[i + 1].op).commutes;
      if (mark != marks.end() && (walker.height == 0 || commutes)) {
        walker.height += instruction.stack_change;
        remove(at[set]);
        remove(at[i]);
        marks.erase(mark, marks.end());
        any = true;
      }
    }
    walker.step(instruction);
    if (instruction.op == Op::LocalSet && walker.height == 0) walker.marks.push_back(i);
  }
  if (any) sweep(code);
}

void shorten_exits(Code& code, const ir::Signature& signature) {
  List<Instruction>& at = code.instructions;
  if (at.empty() || at.back().op != Op::End || signature.results.size() > 1) return;
  // Backwards, the scopes that end with the function are the outermost ones that are open.
  std::uint32_t depth = 0;
  std::uint32_t last_scopes = 0;
  std::uint32_t i = size_of(at);
  for (; at[i - 1].op == Op::End; --i) last_scopes = ++depth;
  Worklist<std::pair<std::uint32_t, std::uint32_t>> branches;  // each with the level that it names
  // A scope without the function's result has that waiting under it.
  const ir::Type result = signature.results.empty() ? ir::Type::Void : signature.results[0];
  Worklist<bool> is_exit(last_scopes);
  while (depth > 0) {
    const Instruction& instruction = at[--i];
    if (instruction.op == Op::End) ++depth;
    if (instruction.op == Op::Br && depth - instruction.depth() <= last_scopes) {
      branches.push_back({i, depth - instruction.depth() - 1});
    }
    if (!opens_scope(instruction.op)) continue;
    if (--depth >= last_scopes) continue;
    last_scopes = depth;
    is_exit[depth] =
        instruction.op != Op::Loop && instruction.named_type() == result && !instruction.block_type_index();
  }
  for (const auto& [branch, level] : branches) {
    if (is_exit[level]) at[branch] = {ir::Operation::of(Op::Return), at[branch].origin};
  }
  if (at[i].op == Op::Block && is_exit[0]) {
    at.pop_back();
    at.erase(at.begin() + i, at.begin() + i + 1);
  }
}

void remove_drops(Code& code) {
  List<Instruction>& at = code.instructions;
  if (std::none_of(at.begin(), at.end(), [](const Instruction& one) { return one.op == Op::Drop; })) return;
  ArmWalker walker;                                       // marks the drops that empty the stack
  Worklist<std::pair<std::uint32_t, Instruction>> added;  // each before the instruction at that place
  bool any = false;
  const auto end_arm = [&](std::uint32_t end, const ir::Operation& leave, std::size_t leave_bytes) {
    const std::size_t waiting_outside = std::min(walker.first_mark(), 4 * kMostWaiting) / 4;
    const std::size_t count =
        std::min(walker.marks.size() - walker.first_mark(), kMostWaiting + 1 - waiting_outside);
    if (count == 0) return;
    if (!never_falls_through(at[end - 1].op)) {
      if (count <= leave_bytes || walker.is_in_loop_arm()) return;
      added.push_back({end, {leave, at[end - 1].origin}});
    }
    for (const std::uint32_t drop : std::span<std::uint32_t>(walker.marks).last(count)) remove(at[drop]);
    any = true;
  };
  for (std::uint32_t i = 0; i < at.size(); ++i) {
    if (at[i].op == Op::Else || at[i].op == Op::End) end_arm(i, ir::Operation::of(Op::Br, 0), 2);
    walker.step(at[i]);
    if (at[i].op == Op::Drop && walker.height == 0) walker.marks.push_back(i);
  }
  end_arm(size_of(at), ir::Operation::of(Op::Return), 1);

  at.resize(at.size() + added.size());
  for (Instruction* rest = at.end() - added.size(); !added.empty();) {
    const std::size_t shift = added.size();
    const auto [place, instruction] = added.pop_back();
    std::move_backward(at.begin() + place, rest, rest + shift);
    rest = at.begin() + place;
    rest[shift - 1] = instruction;
  }
  if (any) sweep(code);
}

}  // namespace reloop::wasm
