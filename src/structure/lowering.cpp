#include "structure/lowering.h"

#include <algorithm>
#include <utility>

namespace reloop::structure {
namespace {

// An exit with one predecessor stays inside its loop up to this many nodes. That saves a block; a larger one
// would let loop after loop nest without end.
constexpr std::uint32_t kSmallExit = 16;

// Past this many open scopes, the shallower form wins over the smaller.
constexpr std::size_t kDeepNesting = 48;

constexpr std::uint64_t filter_bit(Node node) { return std::uint64_t{1} << (node % 64); }

}  // namespace

[[gnu::flatten]] void Lowering::run(const FlowGraph& flow, const graph::Order& order, const Layout& layout,
                                    Plan& plan) {
  flow_ = &flow;
  layout_ = &layout;
  plan_ = &plan;
  plan.dispatchers = flow.dispatchers;
  plan.copied_blocks = flow.copied_blocks;
  free_step_ = end_step_ = nullptr;
  scopes_.assign(1, {});
  tasks_.clear();
  survey(order);
  link_children();

  Cursor cursor{flow.entry, kNone};
  while (true) {
    while (cursor.node != kNone) cursor = place(cursor);
    if (tasks_.empty()) break;
    const Task task = tasks_.back();
    tasks_.pop_back();
    cursor = resume(task);
  }
  resolve_depths();
  finish();
}

// Counts the forward edges into each node, and sums up each subtree.
void Lowering::survey(const graph::Order& order) {
  nodes_.assign(flow_->nodes.size(), {});
  for (std::size_t i = layout_->order.size(); i-- > 0;) {
    const Node node = layout_->order[i];
    NodeState& state = nodes_[node];
    // A br_table can only branch, so its targets count as merges.
    const std::uint32_t count = flow_->nodes[node].terminator == Terminator::Switch ? 2 : 1;
    flow_->graph.visit_successors(node, [&](Node to, std::uint32_t is_new) {
      nodes_[to].arrivals += count * is_new * static_cast<std::uint32_t>(!order.retreats(node, to));
      state.targets |= filter_bit(to);
    });
    if (i == 0) break;
    NodeState& parent = nodes_[layout_->places[node].parent];
    parent.size += state.size;
    parent.targets |= state.targets;
  }
}

void Lowering::link_children() {
  for (std::size_t i = 1; i < layout_->order.size(); ++i) {
    const Node node = layout_->order[i];
    NodeState& state = nodes_[node];
    const Placement& place = layout_->places[node];
    const bool is_large_exit = place.after_loop & (state.size > kSmallExit);
    const Node needs_block = -static_cast<Node>((state.arrivals != 1) | is_large_exit);
    NodeState& parent = nodes_[place.parent];
    Node& last = place.after_loop ? parent.last_exit : parent.last_child;
    state.previous_sibling = last;
    last ^= (last ^ node) & needs_block;
  }
}

Lowering::Cursor Lowering::place(Cursor cursor) {
  const Node node = cursor.node;
  NodeState& state = nodes_[node];
  if (layout_->places[node].heads_loop) {
    cursor.next = open_blocks(state.last_exit, cursor.next);
    state.label = add_scope(true);
    emit(StepKind::Loop, kNone, state.label);
    add_task(Task::EndLoop, node, kNone, state.label);
  }
  const Node next = open_blocks(state.last_child, cursor.next);

  const FlowNode& at = flow_->nodes[node];
  if (at.block != kNone) emit(StepKind::Code, at.block);
  if (at.sets_label) emit(StepKind::SetLabelToValue, at.block, at.label);
  switch (at.terminator) {
    case Terminator::Goto: return take(flow_->first_edge(node), next);
    case Terminator::If: return lower_if(node, next);
    case Terminator::Switch: lower_switch(node); break;
    case Terminator::Return: emit(StepKind::Return, at.block); break;
    case Terminator::Unreachable: emit(StepKind::Unreachable, at.block); break;
  }
  falls_through_ = false;
  return {};
}

// Opens a block for each of a list of children, the last outermost. Returns the first, or else `next`.
Node Lowering::open_blocks(Node last, Node next) {
  for (Node child = last; child != kNone; child = nodes_[child].previous_sibling) {
    const ScopeId scope = nodes_[child].label = add_scope(false);
    emit(StepKind::Block, kNone, scope);
    add_task(Task::Follower, child, next, scope);
    next = child;
  }
  return next;
}

Lowering::Cursor Lowering::resume(Task task) {
  if (task.kind == Task::EndThen && (falls_through_ || scopes_[task.scope].is_used)) {
    emit(StepKind::Else);
    task.kind = Task::EndIf;
    tasks_.push_back(task);
    return take(task.else_edge, task.next);
  }
  if (task.hidden_label != kNone) nodes_[task.node].label = task.hidden_label;
  if (task.kind != Task::Follower || scopes_[task.scope].is_used) emit(StepKind::End, kNone, task.scope);
  switch (task.kind) {
    case Task::Follower: return {task.node, task.next};
    case Task::EndThen: return take(task.else_edge, task.next);
    case Task::EndIf: falls_through_ = true; break;
    case Task::EndLoop: break;
  }
  return {};
}

Lowering::Cursor Lowering::lower_if(Node node, Node next) {
  const std::uint32_t then_edge = flow_->first_edge(node);
  const std::uint32_t else_edge = then_edge + 1;
  const bool then_jumps = is_bare_jump(then_edge);
  const bool else_jumps = is_bare_jump(else_edge);
  if (then_jumps && else_jumps) {
    const bool negate =
        target(else_edge) != next && (target(then_edge) == next || flow_->nodes[node].negate_cost < 0);
    return branch_then_take(node, negate ? else_edge : then_edge, next);
  }
  if (!then_jumps && !else_jumps) return lower_two_arms(node, next);

  // An `if` is two bytes less than a block and a br_if, but one more than a br_if to a label that is there.
  const std::uint32_t jump = then_jumps ? then_edge : else_edge;
  if (target(jump) != next || scopes_[nodes_[next].label].is_used || flow_->edges[jump].label != kNone) {
    return branch_then_take(node, jump, next);
  }
  return open_if(node, other_edge(node, jump), next, false);
}

// Either arm can go inside the `if`. One that never comes to `next` needs no `else` after it.
Lowering::Cursor Lowering::lower_two_arms(Node node, Node next) {
  const std::uint32_t then_edge = flow_->first_edge(node);
  const std::uint32_t else_edge = then_edge + 1;
  const int then_bytes = may_reach(then_edge, next) ? 1 : 0;
  const int else_bytes = (may_reach(else_edge, next) ? 1 : 0) + flow_->nodes[node].negate_cost;
  const bool is_deep =
      tasks_.size() > kDeepNesting && std::max(arm_size(then_edge), arm_size(else_edge)) > kDeepNesting;

  bool else_first = arm_size(else_edge) < arm_size(then_edge);
  if (!is_deep) {
    const float then_weight = flow_->edges[then_edge].weight;
    const float else_weight = flow_->edges[else_edge].weight;
    // The first arm is the one that the machine code falls into.
    if (then_weight != else_weight) else_first = else_weight > then_weight;
    if (then_bytes != else_bytes) else_first = else_bytes < then_bytes;
  }
  const std::uint32_t first = else_first ? else_edge : then_edge;
  const Cursor cursor = open_if(node, first, is_deep ? kNone : next, true);
  tasks_.back().next = next;
  return cursor;
}

Lowering::Cursor Lowering::branch_then_take(Node node, std::uint32_t branch, Node next) {
  // Only a dispatcher reads the label, so setting it does no harm on the other edge.
  if (const std::uint32_t label = flow_->edges[branch].label; label != kNone) emit(StepKind::SetLabel, label);
  emit_test(node, branch, true, use_label(target(branch)));
  return take(other_edge(node, branch), next);
}

Lowering::Cursor Lowering::open_if(Node node, std::uint32_t edge, Node next, bool has_else) {
  // With one arm the scope counts as used from the start: branches to it then cost nothing more.
  const ScopeId scope = add_scope(!has_else);
  emit_test(node, edge, false, scope);
  Task& task = add_task(has_else ? Task::EndThen : Task::EndIf, next, next, scope);
  task.else_edge = other_edge(node, edge);
  if (next != kNone && !scopes_[nodes_[next].label].is_used) {
    task.hidden_label = std::exchange(nodes_[next].label, scope);
  }
  return take(edge, next);
}

void Lowering::lower_switch(Node node) {
  const FlowNode& at = flow_->nodes[node];
  const bool on_label = at.block == kNone;
  emit(on_label ? StepKind::BrTableLabel : StepKind::BrTable, on_label ? at.label : at.block,
       size_of(plan_->tables));
  const auto successors = flow_->graph.successors(node);
  plan_->tables.push_back(size_of(successors));
  for (const Node to : successors) plan_->tables.push_back(use_label(to));
}

// Lowers an edge that control takes for certain. It leaves tasks_ as it is, but for loops that it ends.
Lowering::Cursor Lowering::take(std::uint32_t edge, Node next) {
  const FlowEdge& along = flow_->edges[edge];
  if (along.code != kNone) emit(StepKind::EdgeCode, along.code);
  if (along.label != kNone) emit(StepKind::SetLabel, along.label);
  const Node to = target(edge);
  if (!is_inline(to)) {
    falls_through_ = to == next;
    if (to != next) emit(StepKind::Br, kNone, use_label(to));
    return {};
  }
  // An exit at the very end of its loop costs the same after it.
  const Placement& place = layout_->places[to];
  for (bool leaves = place.after_loop; leaves && tasks_.back().kind == Task::EndLoop; tasks_.pop_back()) {
    emit(StepKind::End, kNone, tasks_.back().scope);
    leaves = tasks_.back().node != place.parent;
  }
  return {to, next};
}

bool Lowering::is_bare_jump(std::uint32_t edge) const {
  return flow_->edges[edge].code == kNone && !is_inline(target(edge));
}

// A guess that may only err towards true, and only costs a byte.
bool Lowering::may_reach(std::uint32_t edge, Node next) const {
  const Node to = target(edge);
  if (!is_inline(to)) return to == next;
  return next != kNone && (nodes_[to].targets & filter_bit(next)) != 0;
}

std::uint32_t Lowering::arm_size(std::uint32_t edge) const {
  return is_inline(target(edge)) ? nodes_[target(edge)].size : 0;
}

std::uint32_t Lowering::other_edge(Node node, std::uint32_t edge) const {
  return 2 * flow_->first_edge(node) + 1 - edge;
}

// Here and in `emit`, fields are stored one by one: copying a struct that was just put together stalls the
// processor.
inline Lowering::Task& Lowering::add_task(Task::Kind kind, Node node, Node next, ScopeId scope) {
  Task& task = tasks_.emplace_back();
  task.kind = kind;
  task.node = node;
  task.next = next;
  task.scope = scope;
  return task;
}

inline Lowering::ScopeId Lowering::add_scope(bool is_used) {
  scopes_.emplace_back().is_used = is_used;
  return size_of(scopes_) - 1;
}

Lowering::ScopeId Lowering::use_label(Node node) {
  scopes_[nodes_[node].label].is_used = true;
  return nodes_[node].label;
}

[[gnu::noinline]] void Lowering::add_room() {
  const std::size_t count = plan_->steps.size();
  plan_->steps.resize(count + layout_->order.size() / 2 + 8);
  free_step_ = plan_->steps.data() + count;
  end_step_ = plan_->steps.data() + plan_->steps.size();
}

// Until resolve_depths, a step's depth holds a scope.
inline void Lowering::emit(StepKind kind, std::uint32_t id, std::uint32_t scope, bool negate) {
  if (free_step_ == end_step_) add_room();
  Step& step = *free_step_++;
  step.kind = kind;
  step.negate = negate;
  step.implicit = false;
  step.id = id;
  step.depth = scope;
}

// Emits the br_if or the if that holds when `node` takes `edge`.
void Lowering::emit_test(Node node, std::uint32_t edge, bool is_branch, ScopeId scope) {
  const FlowNode& at = flow_->nodes[node];
  const bool negate = edge != flow_->first_edge(node);
  if (at.block == kNone) {
    emit(is_branch ? StepKind::BrIfLabel : StepKind::IfLabel, at.label, scope, negate);
  } else {
    emit(is_branch ? StepKind::BrIf : StepKind::If, at.block, scope, negate);
  }
}

// Drops the blocks that nothing branches to, and turns scopes into depths.
void Lowering::resolve_depths() {
  constexpr auto kinds = [](auto... kind) { return ((1U << index_of(kind)) | ...); };
  constexpr unsigned kOpens = kinds(StepKind::Block, StepKind::Loop, StepKind::If, StepKind::IfLabel);
  constexpr unsigned kBranches = kinds(StepKind::Br, StepKind::BrIf, StepKind::BrIfLabel);
  constexpr unsigned kOthersWithDepth =
      kinds(StepKind::BrTable, StepKind::BrTableLabel, StepKind::SetLabelToValue);
  Step* kept = plan_->steps.data();
  std::uint32_t level = 0;
  // The kinds of step follow no pattern, so arithmetic stands in for a switch. Scope 0 serves steps without
  // one.
  for (const Step& step : std::span(plan_->steps.data(), free_step_)) {
    const unsigned kind = index_of(step.kind);
    if ((kOthersWithDepth >> kind & 1) != 0) {
      if (step.kind != StepKind::SetLabelToValue) {
        for (std::uint32_t& entry : std::span(&plan_->tables[step.depth + 1], plan_->tables[step.depth])) {
          entry = level - scopes_[entry].level;
        }
      }
      *kept++ = step;
      continue;
    }
    Scope& scope = scopes_[step.depth];
    const std::uint32_t opens = kOpens >> kind & 1;
    const std::uint32_t stays =
        static_cast<std::uint32_t>(step.kind != StepKind::Block) | static_cast<std::uint32_t>(scope.is_used);
    level += (opens & stays) - static_cast<std::uint32_t>(step.kind == StepKind::End);
    scopes_[step.depth & -opens].level = level;
    const std::uint32_t depth = (level - scope.level) & -(kBranches >> kind & 1);
    *kept = step;
    kept->depth = depth;
    kept += stays;
  }
  plan_->steps.resize(kept - plan_->steps.data());
}

void Lowering::finish() {
  auto last = plan_->steps.rbegin();
  if (flow_->has_results && last->kind == StepKind::End)
    return plan_->steps.push_back({StepKind::Unreachable});
  while (last->kind == StepKind::End) ++last;
  last->implicit = last->kind == StepKind::Return;
}

}  // namespace reloop::structure
