// From a layout to the plan, in time linear in both.
//
// Code is always lowered knowing `next`: the vertex that control comes to if it runs off the end, through any
// number of `end`s. An edge to `next` needs no branch, and an `if` that ends there serves as its label. A
// child that is not inline gets a `block`, if a branch turns out to use it.
#pragma once

#include "structure/draft.h"
#include "structure/layout.h"

namespace reloop::structure {

class Lowering {
 public:
  void run(const FlowGraph& flow, const Layout& layout, Plan& plan);

 private:
  class Walk;

  struct Subtree {
    std::uint64_t targets;  // a Bloom filter of the vertices that it leads to
    std::uint32_t below;    // its vertices, without the root
    // The first child that is not inline, inside the root's loop and after it; then by `sibling`.
    std::array<Position, 2> followers;
    Position sibling;
    Scope label;  // what a branch to the root names: its block or its loop, or an `if` that ends before it
    bool is_label_used;
    bool is_inline;                  // its code takes the place of the one edge to it
    std::array<bool, 2> has_inline;  // the same, of the root's successors
  };

  // What is left to do when the code so far comes to an end.
  struct Task {
    enum Kind : std::uint8_t { Follower, EndLoop, EndThen, EndIf } kind;
    bool else_side;
    Position at;  // the follower, the loop's header, or the vertex that the `if` belongs to
    Position next;
    std::uint32_t saved;  // the step that the follower's block opens at; or the label that the `if` hides
  };

  void survey(const Layout& layout);

  Scratch<Subtree> subtrees_;
  Scratch<Task> tasks_;
  Scratch<DraftStep> draft_;
  Scratch<std::uint32_t> levels_;
};

}  // namespace reloop::structure
