// From a layout to the plan, in time linear in both.
//
// Code is always lowered knowing `next`: the vertex that control comes to if it runs off the end of that
// code, through any number of `end`s. An edge to `next` needs no branch, and an `if` that ends there can
// stand in for its `block`. Where `next` is kOutside, nothing may run off the end.
#pragma once

#include "structure/draft.h"
#include "structure/subtrees.h"

namespace reloop::structure {

// What a branch to a vertex names.
struct BranchTarget {
  Scope scope{};  // the vertex's `block`, an `if` that stands in for that, or, once it is placed, its `loop`
  bool is_used = false;
};

// What is left to do when the code so far comes to an end. A stack of these takes the place of recursion.
struct Task {
  enum Kind : std::uint8_t {
    PlaceFollower,  // `at`
    EndLoop,        // of the header `at`
    EndFirstArm,    // of the `if` of `at`, whose other edge is still to be lowered
    EndIf,
  };

  Kind kind;
  bool stands_in = false;  // Branches to `next` name the `if`, in place of that vertex's `block`.
  bool second_is_else = false;
  VertexId at;
  VertexId next = kOutside;
  Scope hidden{};  // With `stands_in`, this keeps that `block` until the `if` ends.
};

// An engine keeps this from function to function.
struct LoweringMemory {
  Subtrees subtrees;
  List<VertexId> followers;
  Table<VertexId, BranchTarget> targets;
  List<Task> tasks;
  Draft draft;
  Table<Scope, std::uint32_t> levels;
};

void lower(const FlowGraph& flow, const Layout& layout, LoweringMemory& memory, Plan& plan);

}  // namespace reloop::structure
