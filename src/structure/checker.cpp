// Checks a plan by running it in the abstract: from each Code step, along each edge of its block, to the next
// Code step. It reads only the public types, so a fault in the engine cannot hide in code that both use.
#include <algorithm>
#include <string>

#include "reloop/engine.h"
#include "support/failure.h"

namespace reloop {
namespace {

class PlanChecker {
 public:
  PlanChecker(const Graph& graph, const Plan& plan)
      : graph_(graph), plan_(plan), steps_(plan.steps), edges_of_(graph.blocks().size()) {}

  void check() {
    for (EdgeId id = 0; id < graph_.edges().size(); ++id) {
      if (graph_.edges()[id].from >= edges_of_.size()) fail("the graph has an edge from no block");
      edges_of_[graph_.edges()[id].from].push_back(id);
    }
    tables_.resize(edges_of_.size());
    for (const Graph::Table& table : graph_.tables()) {
      if (table.block < tables_.size() && tables_[table.block] == nullptr)
        tables_[table.block] = &table.edges;
    }
    match_scopes();
    expect_arrival(advance({.at = 0}), graph_.entry(), kNone);
    for (std::size_t at = 0; at < steps_.size(); ++at) {
      if (steps_[at].kind == StepKind::Code) check_block(at);
    }
    const StepKind last = steps_.back().kind;
    if (graph_.has_results() && last == StepKind::End)
      wrong(steps_.size() - 1, "a last Unreachable is missing");
  }

 private:
  struct Walk {
    std::size_t at;
    std::uint32_t label = kNone;
    EdgeId code = kNone;
  };

  [[noreturn]] static void wrong(std::size_t at, const std::string& why) {
    fail("the plan is wrong at step " + std::to_string(at) + ": " + why);
  }

  // Finds each scope's Else and End, and the scope of each branch.
  void match_scopes() {
    jump_.assign(steps_.size(), 0);
    end_.assign(steps_.size(), 0);
    table_scopes_.assign(plan_.tables.size(), 0);
    std::vector<std::size_t> open;
    for (std::size_t at = 0; at < steps_.size(); ++at) match_step(at, open);
    if (!open.empty()) wrong(open.back(), "the scope is never closed");

    landing_.assign(steps_.size() + 1, steps_.size());
    for (std::size_t at = steps_.size(); at-- > 0;) {
      const StepKind kind = steps_[at].kind;
      const bool does_nothing = kind == StepKind::Block || kind == StepKind::Loop || kind == StepKind::End;
      landing_[at] = does_nothing             ? landing_[at + 1]
                     : kind == StepKind::Else ? landing_[end_[jump_[at]]]
                                              : at;
    }
  }

  void match_step(std::size_t at, std::vector<std::size_t>& open) {
    const Step& step = steps_[at];
    const auto scope_at = [&](std::uint32_t depth) {
      if (depth >= open.size()) wrong(at, "no scope is open at depth " + std::to_string(depth));
      return open[open.size() - 1 - depth];
    };
    switch (step.kind) {
      case StepKind::Block:
      case StepKind::Loop:
      case StepKind::If:
      case StepKind::IfLabel: open.push_back(at); break;
      case StepKind::Else: {
        const std::size_t scope = jump_[at] = scope_at(0);
        const bool is_if = steps_[scope].kind == StepKind::If || steps_[scope].kind == StepKind::IfLabel;
        if (!is_if || jump_[scope] != 0) wrong(at, "Else has no If");
        jump_[scope] = at;
        break;
      }
      case StepKind::End:
        end_[scope_at(0)] = at;
        if (jump_[open.back()] == 0) jump_[open.back()] = at;
        open.pop_back();
        break;
      case StepKind::Br:
      case StepKind::BrIf:
      case StepKind::BrIfLabel: jump_[at] = scope_at(step.depth); break;
      case StepKind::BrTable:
      case StepKind::BrTableLabel:
        if (step.depth >= plan_.tables.size() ||
            plan_.tables[step.depth] >= plan_.tables.size() - step.depth) {
          wrong(at, "its table is out of range");
        }
        for (std::size_t i = 1; i <= plan_.tables[step.depth]; ++i) {
          table_scopes_[step.depth + i] = scope_at(plan_.tables[step.depth + i]);
        }
        break;
      default: break;
    }
  }

  [[nodiscard]] std::size_t branch_to(std::size_t scope) const {
    return steps_[scope].kind == StepKind::Loop ? scope : end_[scope];
  }

  // Where a test or a table step goes, for the truth of its condition or the place in its table.
  [[nodiscard]] std::size_t after_test(std::size_t at, bool condition) const {
    const bool passes = condition != steps_[at].negate;
    if (steps_[at].kind == StepKind::If || steps_[at].kind == StepKind::IfLabel)
      return (passes ? at : jump_[at]) + 1;
    return passes ? branch_to(jump_[at]) : at + 1;
  }

  [[nodiscard]] std::size_t after_table(std::size_t at, std::size_t place) const {
    const std::size_t count = plan_.depths(steps_[at]).size();
    if (count == 0) wrong(at, "its table is empty");
    return branch_to(table_scopes_[steps_[at].depth + 1 + std::min(place, count - 1)]);
  }

  // Runs up to the next step that belongs to a block, or to the end of the plan.
  [[nodiscard]] Walk advance(Walk walk) const {
    for (std::size_t fuel = steps_.size() + 1; fuel > 0; --fuel) {
      const std::size_t at = walk.at = landing_[walk.at];
      if (at == steps_.size()) return walk;
      const Step& step = steps_[at];
      switch (step.kind) {
        case StepKind::Br: walk.at = branch_to(jump_[at]); break;
        case StepKind::EdgeCode:
          if (walk.code != kNone) wrong(at, "one edge runs the code of two");
          walk = {at + 1, kNone, step.id};
          break;
        case StepKind::SetLabel:
          if (plan_.dispatchers == 0) wrong(at, "there is no label variable");
          walk = {at + 1, step.id, walk.code};
          break;
        case StepKind::IfLabel:
        case StepKind::BrIfLabel:
        case StepKind::BrTableLabel:
          if (walk.label == kNone) wrong(at, "the label is read before it is set");
          walk.at = step.kind == StepKind::BrTableLabel ? after_table(at, walk.label - step.id)
                                                        : after_test(at, walk.label >= step.id);
          break;
        default: return walk;
      }
    }
    wrong(walk.at, "it loops without running a block");
  }

  [[nodiscard]] bool is_at(const Walk& walk, StepKind kind, BlockId block) const {
    return walk.at < steps_.size() && steps_[walk.at].kind == kind && steps_[walk.at].id == block;
  }

  void expect_arrival(const Walk& walk, BlockId block, EdgeId code) const {
    if (!is_at(walk, StepKind::Code, block))
      wrong(walk.at, "control should be at block " + std::to_string(block));
    if (walk.code != code) wrong(walk.at, "the edge to here does not run its own code");
  }

  void expect_edge(Walk walk, std::size_t from, EdgeId id) const {
    walk.at = from;
    const Graph::Edge& edge = graph_.edges()[id];
    expect_arrival(advance(walk), edge.to, edge.has_code ? id : kNone);
  }

  // Tries each value in the table, the next two, and a huge one.
  void check_values(std::size_t at, const std::vector<std::uint32_t>& table,
                    const std::vector<EdgeId>& edges) const {
    if (plan_.dispatchers == 0 || edges.empty()) wrong(at, "there is no label variable, or no edge");
    for (std::uint32_t i = 0; i < table.size() + 3; ++i) {
      const std::uint32_t value = i == table.size() + 2 ? kNone - 1 : i;
      const std::size_t edge = i < table.size() ? table[i] : edges.size() - 1;
      if (edge >= edges.size()) fail("the graph has a table that names no edge");
      expect_edge({at, std::min(value, steps_[at].depth)}, at + 1, edges[edge]);
    }
  }

  void check_block(std::size_t at) const {
    const BlockId block = steps_[at].id;
    if (block >= edges_of_.size()) wrong(at, "there is no such block");
    const std::vector<EdgeId>& edges = edges_of_[block];
    const Terminator terminator = graph_.blocks()[block].terminator;
    if (terminator == Terminator::Goto && edges.size() == 1) return expect_edge({}, at + 1, edges[0]);

    const Walk walk = advance({.at = at + 1});
    const auto ends = [&](Terminator wanted, StepKind kind) {
      return terminator == wanted && is_at(walk, kind, block);
    };
    if (walk.code != kNone) wrong(at, "an edge's code runs before the edge is chosen");
    if ((ends(Terminator::If, StepKind::If) || ends(Terminator::If, StepKind::BrIf)) && edges.size() == 2) {
      expect_edge(walk, after_test(walk.at, true), edges[0]);
      expect_edge(walk, after_test(walk.at, false), edges[1]);
    } else if (ends(Terminator::Switch, StepKind::BrTable) &&
               plan_.depths(steps_[walk.at]).size() == edges.size()) {
      for (std::size_t i = 0; i < edges.size(); ++i) expect_edge(walk, after_table(walk.at, i), edges[i]);
    } else if (ends(Terminator::Switch, StepKind::SetLabelToValue) && tables_[block] != nullptr) {
      check_values(walk.at, *tables_[block], edges);
    } else if (ends(Terminator::Return, StepKind::Return)) {
      const std::size_t after = graph_.has_results() ? walk.at + 1 : landing_[walk.at + 1];
      if (steps_[walk.at].implicit && after != steps_.size()) wrong(walk.at, "the return cannot be left out");
    } else if (!ends(Terminator::Unreachable, StepKind::Unreachable)) {
      wrong(at, "the block's terminator does not follow its code");
    }
  }

  const Graph& graph_;
  const Plan& plan_;
  const std::vector<Step>& steps_;
  std::vector<std::vector<EdgeId>> edges_of_;
  std::vector<const std::vector<std::uint32_t>*> tables_;
  std::vector<std::size_t> jump_;  // of an If, its Else or End; of an Else or a branch, its scope
  std::vector<std::size_t> end_;
  std::vector<std::size_t> table_scopes_;
  std::vector<std::size_t> landing_;  // the first step from here on that does something
};

}  // namespace

std::optional<Error> check_plan(const Graph& graph, const Plan& plan) {
  return catch_failure([&] { PlanChecker(graph, plan).check(); });
}

}  // namespace reloop
