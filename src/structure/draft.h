// A plan in the making. Whether a `block` is needed shows only at its end, and try scopes are added later
// still, so a draft's branches name scopes, and get their depths last.
//
// A draft has the steps and tables of a Plan, but differs from one in three ways:
// - The `depth` of a branch is a Scope, and so is each entry of a table.
// - The Code step of a block with handlers has a table too, of the scopes that they branch to.
// - A Block may be *dropped*: no branch uses it, and it has no End.
#pragma once

#include "reloop/engine.h"
#include "support/ids.h"
#include "support/table.h"

namespace reloop::structure {

// A scope is known by the number of the step that opens it, from 1. So an inner scope is greater than an
// outer.
enum Scope : std::uint32_t { kNoScope = 0 };

inline Scope scope_opened_at(std::size_t place) { return Scope{static_cast<std::uint32_t>(place) + 1}; }

constexpr bool opens_scope(StepKind kind) {
  return kind == StepKind::Block || kind == StepKind::Loop || kind == StepKind::If ||
         kind == StepKind::IfLabel || kind == StepKind::Try || kind == StepKind::Landing;
}

class Draft {
 public:
  void clear(std::size_t expected_steps) {
    steps_.clear();
    steps_.reserve(expected_steps);
    tables_.clear();
  }

  [[nodiscard]] std::span<const Step> steps() const { return steps_; }
  // The scope that the coming step would open.
  [[nodiscard]] Scope next_scope() const { return scope_opened_at(steps_.size()); }
  [[nodiscard]] Step& opening_of(Scope scope) { return steps_[scope - 1]; }
  [[nodiscard]] IdSpan<Scope> table_of(const Step& step) const {
    return IdSpan<Scope>({&tables_[step.depth] + 1, tables_[step.depth]});
  }

  Step& add(StepKind kind, std::uint32_t id = kNone) {
    Step& step = steps_.emplace_back();
    step.kind = kind;
    step.id = id;
    return step;
  }

  // Leaves the draft with other memory, for `clear`.
  void give_steps_to(Plan& plan) { plan.steps.swap(steps_); }

  // Gives the last step a table, which `size` calls of add_to_table must fill.
  void start_table(std::uint32_t size) {
    steps_.back().depth = size_of(tables_);
    tables_.push_back(size);
  }
  void add_to_table(Scope scope) { tables_.push_back(scope); }

  // Only the finished plan has an implicit step, so in a draft that flag can mark a dropped Block.
  void drop(Scope block) { opening_of(block).implicit = true; }
  static bool is_dropped(const Step& step) { return step.implicit; }

 private:
  std::vector<Step> steps_;
  List<std::uint32_t> tables_;  // each after its length
};

// Turns a draft without tables on its Code steps into the plan, and so uses it up. `levels` is working
// memory.
void resolve_depths(Draft& draft, bool has_results, Table<Scope, std::uint32_t>& levels, Plan& plan);

}  // namespace reloop::structure
