// From a layout to the plan, in time linear in both.
//
// Code is always lowered knowing `next`: the node that control comes to if it runs off the end, through any
// number of `end`s. An edge to `next` needs no branch, and an `if` that ends there serves as its label. Every
// other child gets a `block`, which is dropped afterwards if no branch used it.
#pragma once

#include "structure/layout.h"

namespace reloop::structure {

class Lowering {
 public:
  void run(const FlowGraph& flow, const graph::Order& order, const Layout& layout, Plan& plan);

 private:
  using ScopeId = std::uint32_t;

  struct NodeState {
    std::uint32_t arrivals = 0;  // forward edges into it
    std::uint32_t size = 1;      // nodes in its subtree
    Node last_child = kNone;     // of those that get a block; then by previous_sibling
    Node last_exit = kNone;
    Node previous_sibling = kNone;
    ScopeId label = kNone;      // what a branch to it names: a block or an if before it, its loop within it
    std::uint64_t targets = 0;  // a Bloom filter of the children, of any node, that its subtree branches to
  };

  struct Scope {
    bool is_used;
    std::uint32_t level;
  };

  struct Task {
    enum Kind : std::uint8_t { Follower, EndLoop, EndThen, EndIf } kind;
    Node node;  // the follower, the loop's header, or the node whose label the if hides
    Node next;
    ScopeId scope;
    ScopeId hidden_label = kNone;
    std::uint32_t else_edge = kNone;
  };

  // The node to lower at once, if any.
  struct Cursor {
    Node node = kNone;
    Node next = kNone;
  };

  void survey(const graph::Order& order);
  void link_children();

  Cursor place(Cursor cursor);
  Node open_blocks(Node last, Node next);
  Cursor resume(Task task);

  Cursor lower_if(Node node, Node next);
  Cursor lower_two_arms(Node node, Node next);
  Cursor branch_then_take(Node node, std::uint32_t branch, Node next);
  Cursor open_if(Node node, std::uint32_t edge, Node next, bool has_else);
  void lower_switch(Node node);
  Cursor take(std::uint32_t edge, Node next);

  [[nodiscard]] Node target(std::uint32_t edge) const { return flow_->graph.targets[edge]; }
  [[nodiscard]] bool is_inline(Node node) const { return nodes_[node].label == kNone; }
  [[nodiscard]] bool is_bare_jump(std::uint32_t edge) const;
  [[nodiscard]] bool may_reach(std::uint32_t edge, Node next) const;
  [[nodiscard]] std::uint32_t arm_size(std::uint32_t edge) const;
  [[nodiscard]] std::uint32_t other_edge(Node node, std::uint32_t edge) const;

  Task& add_task(Task::Kind kind, Node node, Node next, ScopeId scope);
  ScopeId add_scope(bool is_used);
  ScopeId use_label(Node node);
  void add_room();
  void emit(StepKind kind, std::uint32_t id = kNone, std::uint32_t scope = 0, bool negate = false);
  void emit_test(Node node, std::uint32_t edge, bool is_branch, ScopeId scope);
  void resolve_depths();
  void finish();

  const FlowGraph* flow_ = nullptr;
  const Layout* layout_ = nullptr;
  Plan* plan_ = nullptr;
  std::vector<NodeState> nodes_;
  std::vector<Scope> scopes_;
  std::vector<Task> tasks_;
  Step* free_step_ = nullptr;  // in plan_->steps
  Step* end_step_ = nullptr;
  bool falls_through_ = false;  // whether control can be at the end of the steps so far
};

}  // namespace reloop::structure
