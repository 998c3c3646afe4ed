#include "structure/lowering.h"

#include <algorithm>
#include <utility>

#include "structure/try_scopes.h"
#include "support/assert.h"
#include "support/tuning.h"

namespace reloop::structure {
namespace {

// Past this many open tasks, the shallower form of an `if` wins over the smaller.
constexpr std::uint32_t kDeepNesting = 48;

// The vertex whose code comes now, or kOutside if the code so far has come to an end.
struct Cursor {
  VertexId at = kOutside;
  VertexId next = kOutside;
};

// The edge of a Goto, or one of the two edges of an If.
struct Arm {
  const FlowEdge& edge;
  VertexId to;
  bool is_else;
  bool is_inline;
  bool is_bare_jump;  // A br_if can take it: it at most sets the label, and its target is not inline.
};

class Lowerer {
 public:
  Lowerer(const FlowGraph& flow, const Layout& layout, LoweringMemory& memory)
      : flow_(flow),
        layout_(layout),
        subtrees_(memory.subtrees),
        targets_(memory.targets),
        tasks_(memory.tasks),
        draft_(memory.draft) {}

  void run() {
    targets_.resize_for_overwrite(layout_.rows());

    Cursor cursor{kEntry, kOutside};
    while (true) {
      while (cursor.at != kOutside) cursor = place(cursor.at, cursor.next);
      if (tasks_.empty()) break;
      cursor = resume();
    }
  }

 private:
  // ---- Vertices ----

  // Opens the scopes that start at a vertex, and lowers its code and its terminator.
  Cursor place(VertexId at, VertexId next) {
    const Vertex& vertex = layout_[at];
    if (vertex.heads_loop) {
      next = open_blocks(subtrees_[at].last_exit, next);
      targets_[at].scope = draft_.next_scope();
      emit(StepKind::Loop);
      tasks_.push_back({.kind = Task::EndLoop, .at = at});
    }
    next = open_blocks(subtrees_[at].last_follower, next);

    const FlowNode& node = flow_[vertex.node];
    if (node.block != kNone) emit(StepKind::Code, node.block);
    if (node.handler_count != 0) list_targets(flow_.handlers_of(vertex.node));

    switch (vertex.terminator) {
      case Terminator::Goto:
        if (node.sets_label) emit(StepKind::SetLabelToValue, node.block).depth = node.label;
        return lower_edge(arm_of(at, false), next);
      case Terminator::If: return lower_if(at, next);
      case Terminator::Switch: lower_switch(vertex.node); break;
      case Terminator::Return: emit(StepKind::Return, node.block); break;
      case Terminator::Unreachable: emit(StepKind::Unreachable, node.block); break;
    }
    falls_through_ = false;
    return {};
  }

  Cursor resume() {
    switch (tasks_.back().kind) {
      case Task::PlaceFollower: return start_follower();
      case Task::EndFirstArm: return end_first_arm();
      case Task::EndIf: end_if(); break;
      case Task::EndLoop: end_loop(); break;
    }
    return {};
  }

  // ---- Blocks and loops ----

  // Opens a `block` for each follower in a list, the last one's outermost. Returns `next` for the code
  // inside.
  VertexId open_blocks(VertexId last, VertexId next) {
    for (VertexId at = last; at != kOutside; at = subtrees_[at].previous_follower) {
      // A handler's target always has a block of its own, so that no `if` limits how far a try scope reaches.
      targets_[at] = {draft_.next_scope(), subtrees_[at].is_caught_at};
      emit(StepKind::Block);
      tasks_.push_back({.kind = Task::PlaceFollower, .at = at, .next = next});
      next = subtrees_[at].is_landing ? kOutside : at;  // Only an exception may come to a landing.
    }
    return next;
  }

  // Closes the block of a follower, or drops it if no branch has used it.
  Cursor start_follower() {
    const Task task = tasks_.pop_back();
    const VertexId at = task.at;
    Step& opening = draft_.opening_of(targets_[at].scope);
    RELOOP_ASSERT(opening.kind == StepKind::Block);
    if (subtrees_[at].is_landing) {
      const HandlerId handler = flow_[layout_[at].node].landing_of;
      opening.kind = StepKind::Landing;
      opening.id = handler;
      emit(StepKind::End);
      emit(StepKind::HandlerCode, handler);
    } else if (targets_[at].is_used) {
      emit(StepKind::End);
    } else {
      draft_.drop(targets_[at].scope);
    }
    return {at, task.next};
  }

  // Returns the loop's header.
  VertexId end_loop() {
    emit(StepKind::End);
    return tasks_.pop_back().at;
  }

  // ---- Edges ----

  [[nodiscard]] Arm arm_of(VertexId at, bool is_else) const {
    const unsigned side = is_else ? 1 : 0;
    const FlowEdge& edge = flow_[Edge{layout_[at].first_edge + side}];
    const bool is_inline = subtrees_[at].has_inline[side];
    const bool has_code = edge.code != kNone;
    return {edge, layout_[at].to[side], is_else, is_inline, !is_inline && !has_code};
  }

  // Lowers an edge that control takes for certain.
  Cursor lower_edge(const Arm& arm, VertexId next) {
    if (arm.edge.code != kNone) emit(StepKind::EdgeCode, arm.edge.code);
    if (arm.edge.label != kNone) emit(StepKind::SetLabel, arm.edge.label);
    if (arm.is_inline) {
      if (layout_[arm.to].after_loop) end_loops_before_exit(arm.to);
      return {arm.to, next};
    }
    falls_through_ = arm.to == next;
    if (!falls_through_) emit(StepKind::Br).depth = use_target(arm.to);
    return {};
  }

  // An inline exit that is the last thing in its loop costs the same after the loop, where it nests less.
  void end_loops_before_exit(VertexId exit) {
    while (tasks_.back().kind == Task::EndLoop) {
      if (end_loop() == layout_[exit].parent) return;
    }
  }

  Scope use_target(VertexId at) {
    targets_[at].is_used = true;
    return targets_[at].scope;
  }

  void lower_switch(Node node) {
    if (flow_[node].block != kNone) {
      emit(StepKind::BrTable, flow_[node].block);
    } else {
      emit(StepKind::BrTableLabel, flow_[node].label);
    }
    list_targets(flow_.branches_of(node));
  }

  // Lists the scopes that the edges of a br_table, or the clauses of a try_table, branch to.
  void list_targets(IdRange<Edge> edges) {
    draft_.start_table(edges.size());
    for (const Edge edge : edges) {
      RELOOP_ASSERT(flow_[edge].code == kNone && flow_[edge].label == kNone);
      draft_.add_to_table(use_target(layout_.listed_target(edge)));
    }
  }

  // ---- Ifs ----

  Cursor lower_if(VertexId at, VertexId next) {
    const Arm then_arm = arm_of(at, false);
    const Arm else_arm = arm_of(at, true);
    if (!then_arm.is_bare_jump && !else_arm.is_bare_jump) return lower_two_arms(at, then_arm, else_arm, next);

    // Of two jumps, the br_if takes the one that cannot fall through, or else the one with the smaller test.
    bool else_jumps = else_arm.is_bare_jump;
    if (then_arm.is_bare_jump && else_arm.is_bare_jump)
      else_jumps = else_arm.to != next && (then_arm.to == next || negate_cost(at) < 0);
    return else_jumps ? lower_jump(at, else_arm, then_arm, next) : lower_jump(at, then_arm, else_arm, next);
  }

  // Lowers an If with a bare jump: as a br_if, or as an `if` around the other arm.
  Cursor lower_jump(VertexId at, const Arm& jump, const Arm& other, VertexId next) {
    const std::uint32_t label = jump.edge.label;
    // An `if` is two bytes less than a block and a br_if, but one more than a br_if to a block that is there.
    if (jump.to == next && !other.is_bare_jump && !targets_[next].is_used && label == kNone) {
      open_if(at, other, {.kind = Task::EndIf, .at = at, .next = next}, next);
      // The `if` is there in any case, so further branches to it cost nothing more.
      targets_[next].is_used = true;
    } else {
      // Only a dispatcher reads the label, so setting it does no harm on the other edge.
      if (label != kNone) emit(StepKind::SetLabel, label);
      emit_test(at, jump, StepKind::BrIf, StepKind::BrIfLabel).depth = use_target(jump.to);
    }
    return lower_edge(other, next);
  }

  // Lowers an If whose arms both have code. The first goes inside the `if`.
  Cursor lower_two_arms(VertexId at, const Arm& then_arm, const Arm& else_arm, VertexId next) {
    const bool else_is_smaller = size(else_arm) < size(then_arm);
    // Deep in a nest, the smaller arm leaves by a branch, so that the larger can follow the `if`.
    const bool is_deep =
        tasks_.size() > kDeepNesting && std::max(size(then_arm), size(else_arm)) > kDeepNesting;
    const bool else_first = is_deep ? else_is_smaller : prefers_else_first(at, then_arm, else_arm, next);
    const Arm& first = else_first ? else_arm : then_arm;

    const VertexId first_next = is_deep ? kOutside : next;
    open_if(at, first, {.kind = Task::EndFirstArm, .second_is_else = !else_first, .at = at, .next = next},
            first_next);
    return lower_edge(first, first_next);
  }

  // A first arm that never comes to `next` needs no `else` after it. Where the bytes are equal, the first arm
  // is the heavier, since the machine code falls into it; and where the weights are equal too, the smaller.
  [[nodiscard]] bool prefers_else_first(VertexId at, const Arm& then_arm, const Arm& else_arm,
                                        VertexId next) const {
    const int bytes_then_first = may_reach(then_arm, next) ? 1 : 0;
    const int bytes_else_first = (may_reach(else_arm, next) ? 1 : 0) + negate_cost(at);
    if (bytes_else_first != bytes_then_first) return bytes_else_first < bytes_then_first;
    const float then_weight = then_arm.edge.weight;
    const float else_weight = else_arm.edge.weight;
    if (else_weight != then_weight) return else_weight > then_weight;
    return size(else_arm) < size(then_arm);
  }

  // A guess, which costs a byte where it is wrong.
  [[nodiscard]] bool may_reach(const Arm& arm, VertexId next) const {
    return arm.to == next || (arm.is_inline && subtrees_[arm.to].targets.may_hold(next));
  }

  [[nodiscard]] std::uint32_t size(const Arm& arm) const {
    return arm.is_inline ? subtrees_[arm.to].size : 0;
  }
  [[nodiscard]] int negate_cost(VertexId at) const { return flow_[layout_[at].node].negate_cost; }

  // Opens an `if` for `arm`, which `task` will end. While nothing uses the block of `next`, the `if` stands
  // in.
  void open_if(VertexId at, const Arm& arm, Task task, VertexId next) {
    const Scope scope = draft_.next_scope();
    emit_test(at, arm, StepKind::If, StepKind::IfLabel);
    if (next != kOutside && !targets_[next].is_used) {
      task.stands_in = true;
      task.hidden = std::exchange(targets_[next].scope, scope);
    }
    tasks_.push_back(task);
  }

  // The second arm needs an `else` only if the first can come to the end of the `if`.
  Cursor end_first_arm() {
    const Task task = tasks_.back();
    if (falls_through_ || (task.stands_in && targets_[task.next].is_used)) {
      emit(StepKind::Else);
      tasks_.back().kind = Task::EndIf;
    } else {
      end_if();
    }
    return lower_edge(arm_of(task.at, task.second_is_else), task.next);
  }

  void end_if() {
    const Task task = tasks_.pop_back();
    emit(StepKind::End);
    if (task.stands_in) targets_[task.next] = {task.hidden, false};
    falls_through_ = true;
  }

  // ---- Steps ----

  Step& emit(StepKind kind, std::uint32_t id = kNone) { return draft_.add(kind, id); }

  // Emits the br_if or the `if` whose condition holds when control takes `arm`.
  Step& emit_test(VertexId at, const Arm& arm, StepKind on_block, StepKind on_label) {
    const FlowNode& node = flow_[layout_[at].node];
    Step& step = node.block != kNone ? emit(on_block, node.block) : emit(on_label, node.label);
    step.negate = arm.is_else;
    return step;
  }

  const FlowGraph& flow_;
  const Layout& layout_;
  const Subtrees& subtrees_;
  Table<VertexId, BranchTarget>& targets_;
  List<Task>& tasks_;
  Draft& draft_;
  bool falls_through_ = false;  // whether control can be at the end of the steps so far
};

RELOOP_FLATTEN void draft_steps(const FlowGraph& flow, const Layout& layout, LoweringMemory& memory) {
  constexpr std::size_t kUsualStepsPerVertex = 3;
  memory.draft.clear(kUsualStepsPerVertex * layout.rows());
  Lowerer(flow, layout, memory).run();
}

}  // namespace

void lower(const FlowGraph& flow, const Layout& layout, LoweringMemory& memory, Plan& plan) {
  survey_subtrees(flow, layout, memory.subtrees, memory.followers);
  draft_steps(flow, layout, memory);
  if (!flow.client().handlers().empty()) memory.draft = add_try_scopes(flow, memory.draft);
  resolve_depths(memory.draft, flow.client().has_results(), memory.levels, plan);
  plan.dispatchers = flow.dispatchers;
  plan.copied_blocks = flow.copied_blocks;
}

}  // namespace reloop::structure
