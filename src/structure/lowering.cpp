#include "structure/lowering.h"

#include <algorithm>
#include <utility>

#include "support/tuning.h"

namespace reloop::structure {
namespace {

// An exit with one predecessor stays inside its loop up to this many vertices. That saves a block; a larger
// one would let loop after loop nest without end.
constexpr std::uint32_t kSmallExit = 16;

// Past this many tasks, the shallower form wins over the smaller.
constexpr std::uint16_t kDeepNesting = 48;

// For one vertex: the end of its block, a loop and an if with their ends, an else, its code, and on each of
// two edges code, a label and a branch. Its tasks are its loop, two lists of followers and its if.
constexpr std::size_t kMostSteps = 13;
constexpr std::size_t kMostTasks = 4;

constexpr std::uint64_t filter_bit(Position at) { return std::uint64_t{1} << (at % 64); }

}  // namespace

// An edge is a vertex and a *side*: false for its first edge, and true for the else of an If.
class Lowering::Walk {
 public:
  Walk(Lowering& buffers, const FlowGraph& flow, const Layout& layout, Plan& plan)
      : flow_(flow),
        layout_(layout),
        plan_(plan),
        vertices_(&layout[kOutside]),
        edges_(flow.edges.data()),
        subtrees_(buffers.subtrees_.data()),
        tasks_(buffers.tasks_.take(kMostTasks * layout.last() + 1)),
        draft_(buffers.draft_.take(kMostSteps * layout.last())),
        free_task_(tasks_),
        free_step_(draft_),
        has_bare_edges_(!flow.has_edge_code && flow.dispatchers == 0) {}

  void run(std::uint32_t* levels) {
    Cursor cursor{1, kOutside};
    while (true) {
      while (cursor.at != kOutside) cursor = place(cursor);
      if (free_task_ == tasks_) break;
      cursor = resume(free_task_[-1]);
    }
    resolve_draft({draft_, free_step_}, blocks_, levels, plan_);
  }

 private:
  // The vertex to lower at once, if any.
  struct Cursor {
    Position at = kOutside;
    Position next = kOutside;
  };

  Cursor place(Cursor cursor) {
    const Position at = cursor.at;
    const Vertex& vertex = vertices_[at];
    if (vertex.heads_loop) {
      cursor.next = expect(subtrees_[at].followers[1], cursor.next);
      emit(StepKind::Loop).opens = 1;
      add_task(Task::EndLoop, at, kOutside, 0);
    }
    const Position next = expect(subtrees_[at].followers[0], cursor.next);
    if (vertex.block != kNone) emit(StepKind::Code, vertex.block);
    if (vertex.terminator == Terminator::If) return lower_if(at, next);
    if (vertex.terminator == Terminator::Goto) {
      if (const FlowNode& node = flow_.nodes[vertex.node]; !has_bare_edges_ && node.sets_label)
        emit(StepKind::SetLabelToValue, vertex.block, node.label).opens = DraftStep::kKeepsDepth;
      return take(at, false, next);
    }
    if (vertex.terminator == Terminator::Switch) {
      lower_switch(vertex);
    } else {
      emit(vertex.terminator == Terminator::Return ? StepKind::Return : StepKind::Unreachable, vertex.block);
    }
    falls_through_ = false;
    return {};
  }

  // Schedules a list of followers, whose blocks open at the coming step. Returns the first, or else `next`.
  Position expect(Position first, Position next) {
    add_task(Task::Follower, first, next, static_cast<std::uint32_t>(free_step_ - draft_));
    free_task_ -= static_cast<int>(first == kOutside);
    return first != kOutside ? first : next;
  }

  Cursor resume(Task& task) {
    if (task.kind == Task::Follower) return start_follower(task);
    if (task.kind == Task::EndLoop) {
      end_loop();
      return {};
    }
    const bool has_else = task.kind == Task::EndThen;
    Subtree& next = subtrees_[task.next];
    const bool hides = task.saved != 0;
    if (has_else && (falls_through_ | (hides & next.is_label_used))) {
      emit(StepKind::Else);
      task.kind = Task::EndIf;
    } else {
      emit(StepKind::End, kNone, if_scope(task.at)).opens = -1;
      next.label = hides ? task.saved : next.label;
      next.is_label_used &= !hides;
      --free_task_;
      falls_through_ = true;
      if (!has_else) return {};
    }
    return take(task.at, task.else_side, task.next);
  }

  Cursor start_follower(Task& task) {
    const Position at = task.at;
    const Subtree& subtree = subtrees_[at];
    const auto has_block = static_cast<std::uint32_t>(subtree.is_label_used);
    emit(StepKind::End, kNone, at).opens = -1;
    free_step_ -= 1 - has_block;
    draft_[task.saved].blocks += has_block;
    blocks_ += has_block;
    task.at = subtree.sibling;
    free_task_ -= static_cast<int>(subtree.sibling == kOutside);
    return {at, subtree.sibling != kOutside ? subtree.sibling : task.next};
  }

  // Returns the header.
  Position end_loop() {
    const Position header = (--free_task_)->at;
    emit(StepKind::End, kNone, header).opens = -1;
    return header;
  }

  Cursor lower_if(Position at, Position next) {
    const Vertex& vertex = vertices_[at];
    const bool then_jumps = is_bare_jump(at, false);
    const bool else_jumps = is_bare_jump(at, true);
    if (!(then_jumps | else_jumps)) return lower_two_arms(at, next);

    const auto [then_to, else_to] = vertex.to;
    const bool prefers_else = (else_to != next) & ((then_to == next) | (vertex.negate_cost < 0));
    const bool side = else_jumps & (!then_jumps | prefers_else);
    const std::uint32_t label = has_bare_edges_ ? kNone : edge(at, side).label;
    // An `if` is two bytes less than a block and a br_if, but one more than a br_if to a label that is there.
    if ((then_jumps != else_jumps) & (vertex.to[side] == next) & !subtrees_[next].is_label_used &
        (label == kNone)) {
      open_if(at, !side, next, false);
    } else {
      // Only a dispatcher reads the label, so setting it does no harm on the other edge.
      if (label != kNone) emit(StepKind::SetLabel, label);
      emit_test(vertex, side, StepKind::BrIf, StepKind::BrIfLabel).scope = use_label(vertex.to[side]);
    }
    return take(at, !side, next);
  }

  // Either arm can go inside the `if`. One that never comes to `next` needs no `else` after it.
  Cursor lower_two_arms(Position at, Position next) {
    const std::uint32_t then_size = arm_size(at, false);
    const std::uint32_t else_size = arm_size(at, true);
    bool else_first = else_size < then_size;
    if (free_task_ - tasks_ > kDeepNesting && std::max(then_size, else_size) > kDeepNesting) {
      open_if(at, else_first, kOutside, true).next = next;
      return take(at, else_first, kOutside);
    }
    // The first arm is the one that the machine code falls into.
    const float heavier = edge(at, true).weight - edge(at, false).weight;
    if (heavier != 0) else_first = heavier > 0;
    const int more_bytes = static_cast<int>(may_reach(at, true, next)) + vertices_[at].negate_cost -
                           static_cast<int>(may_reach(at, false, next));
    else_first = more_bytes < static_cast<int>(else_first);
    open_if(at, else_first, next, true);
    return take(at, else_first, next);
  }

  Task& open_if(Position at, bool side, Position next, bool has_else) {
    emit_test(vertices_[at], side, StepKind::If, StepKind::IfLabel).opens = 1;
    Subtree& after = subtrees_[next];
    const bool hides = (next != kOutside) & !after.is_label_used;
    Task& task = add_task(has_else ? Task::EndThen : Task::EndIf, at, next, only_if(hides, after.label));
    task.else_side = !side;
    after.label = hides ? if_scope(at) : after.label;
    // With one arm the label counts as used from the start: branches to it then cost nothing more.
    after.is_label_used |= !has_else;
    return task;
  }

  void lower_switch(const Vertex& vertex) {
    const bool on_label = vertex.block == kNone;
    std::vector<std::uint32_t>& tables = plan_.tables;
    emit(on_label ? StepKind::BrTableLabel : StepKind::BrTable,
         on_label ? flow_.nodes[vertex.node].label : vertex.block, size_of(tables))
        .opens = DraftStep::kKeepsDepth;
    const std::span<const Position> cases = layout_.cases(vertex);
    tables.push_back(size_of(cases));
    const auto first = tables.insert(tables.end(), cases.begin(), cases.end());
    for (std::uint32_t& entry : std::span(&*first, cases.size())) entry = use_label(entry);
  }

  // Lowers an edge that control takes for certain. It adds no task.
  Cursor take(Position at, bool side, Position next) {
    if (!has_bare_edges_) {
      const FlowEdge& along = edge(at, side);
      if (along.code != kNone) emit(StepKind::EdgeCode, along.code);
      if (along.label != kNone) emit(StepKind::SetLabel, along.label);
    }
    const Position to = vertices_[at].to[side];
    if (!subtrees_[at].has_inline[side]) {
      falls_through_ = to == next;
      emit(StepKind::Br, kNone, subtrees_[to].label);
      free_step_ -= static_cast<int>(to == next);
      subtrees_[to].is_label_used |= to != next;
      return {};
    }
    // An exit at the very end of its loop costs the same after it.
    for (bool leaves = vertices_[to].after_loop; leaves && free_task_[-1].kind == Task::EndLoop;)
      leaves = end_loop() != vertices_[to].parent;
    return {to, next};
  }

  [[nodiscard]] const FlowEdge& edge(Position at, bool side) const {
    return edges_[vertices_[at].first_edge + static_cast<std::uint32_t>(side)];
  }

  [[nodiscard]] bool is_bare_jump(Position at, bool side) const {
    const bool is_inline = subtrees_[at].has_inline[side];
    return (has_bare_edges_ || edge(at, side).code == kNone) && !is_inline;
  }

  // A guess, which costs a byte where it is wrong.
  [[nodiscard]] bool may_reach(Position at, bool side, Position next) const {
    const Position to = vertices_[at].to[side];
    const bool is_inline = subtrees_[at].has_inline[side];
    const bool is_listed = (subtrees_[to].targets & filter_bit(next) & ~filter_bit(kOutside)) != 0;
    return (to == next) | (is_inline & is_listed);
  }

  [[nodiscard]] std::uint32_t arm_size(Position at, bool side) const {
    return only_if(subtrees_[at].has_inline[side], subtrees_[vertices_[at].to[side]].below + 1);
  }

  // A vertex's block ends before its loop starts, so its position is the scope of both.
  [[nodiscard]] Scope if_scope(Position at) const { return layout_.last() + at; }

  Scope use_label(Position at) {
    subtrees_[at].is_label_used = true;
    return subtrees_[at].label;
  }

  Task& add_task(Task::Kind kind, Position at, Position next, std::uint32_t saved) {
    return *free_task_++ = {kind, false, at, next, saved};
  }

  DraftStep& emit(StepKind kind, std::uint32_t id = kNone, Scope scope = 0) {
    return *free_step_++ = {kind, false, false, 0, id, scope, 0};
  }

  // Emits the br_if or the if that holds when `vertex` takes `side`.
  DraftStep& emit_test(const Vertex& vertex, bool side, StepKind on_block, StepKind on_label) {
    DraftStep& step =
        vertex.block != kNone ? emit(on_block, vertex.block) : emit(on_label, flow_.nodes[vertex.node].label);
    step.negate = side;
    return step;
  }

  const FlowGraph& flow_;
  const Layout& layout_;
  Plan& plan_;
  const Vertex* const vertices_;
  const FlowEdge* const edges_;
  Subtree* const subtrees_;
  Task* const tasks_;
  DraftStep* const draft_;
  Task* free_task_;
  DraftStep* free_step_;
  const bool has_bare_edges_;  // none has code or a label
  std::uint32_t blocks_ = 0;
  bool falls_through_ = false;  // whether control can be at the end of the steps so far
};

// Sums up each subtree, and lists the followers.
RELOOP_FLATTEN void Lowering::survey(const Layout& layout) {
  Subtree* const subtrees = subtrees_.take(layout.last() + 1);
  std::fill_n(subtrees, layout.last() + 1, Subtree{});
  for (Position at = layout.last(); at != kOutside; --at) {
    const Vertex& vertex = layout[at];
    Subtree& subtree = subtrees[at];
    std::uint64_t targets = subtree.targets;
    layout.visit_successors(vertex, [&](Position to) { targets |= filter_bit(to); });
    if (vertex.terminator != Terminator::Switch)
      subtree.has_inline = {subtrees[vertex.to[0]].is_inline, subtrees[vertex.to[1]].is_inline};
    const bool is_inline = (vertex.arrivals == 1) & !(vertex.after_loop & (subtree.below >= kSmallExit));
    subtree.targets = targets;
    subtree.is_inline = is_inline;
    subtree.label = at;

    Subtree& parent = subtrees[vertex.parent];
    parent.targets |= targets;
    parent.below += subtree.below + 1;
    Position& first = parent.followers[vertex.after_loop ? 1 : 0];
    subtree.sibling = first;
    first = is_inline ? first : at;
  }
}

RELOOP_FLATTEN void Lowering::run(const FlowGraph& flow, const Layout& layout, Plan& plan) {
  plan.dispatchers = flow.dispatchers;
  plan.copied_blocks = flow.copied_blocks;
  survey(layout);
  Walk(*this, flow, layout, plan).run(levels_.take(2 * layout.last() + 1));

  auto last = plan.steps.rbegin();
  if (flow.has_results && last->kind == StepKind::End) return plan.steps.push_back({StepKind::Unreachable});
  while (last->kind == StepKind::End) ++last;
  last->implicit = last->kind == StepKind::Return;
}

}  // namespace reloop::structure
