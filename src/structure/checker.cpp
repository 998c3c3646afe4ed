// Checks a plan by running it in the abstract: from each Code step, along each edge and handler of its block,
// to the next Code step. It reads only the public types, so a fault in the engine cannot hide in code that
// both use.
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
    handlers_of_.resize(edges_of_.size());
    for (HandlerId id = 0; id < graph_.handlers().size(); ++id) {
      if (graph_.handlers()[id].from >= edges_of_.size()) fail("the graph has a handler of no block");
      handlers_of_[graph_.handlers()[id].from].push_back(id);
    }
    tables_.resize(edges_of_.size());
    for (const Graph::Table& table : graph_.tables()) {
      if (table.block < tables_.size() && tables_[table.block] == nullptr)
        tables_[table.block] = &table.edges;
    }
    match_scopes();
    expect_arrival(advance({.at = 0}), graph_.entry(), kNone);
    for (std::size_t at = 0; at < steps_.size(); ++at) {
      if (steps_[at].kind != StepKind::Code) continue;
      check_block(at);
      check_handlers(at);
    }
    const StepKind last = steps_.back().kind;
    if (graph_.has_results() && last == StepKind::End)
      wrong(steps_.size() - 1, "a last Unreachable is missing");
  }

 private:
  static constexpr std::size_t kNoStep = SIZE_MAX;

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
    try_around_.assign(steps_.size(), kNoStep);
    for (std::size_t at = 0; at < steps_.size(); ++at) {
      if (!open.empty())
        try_around_[at] = steps_[open.back()].kind == StepKind::Try ? open.back() : try_around_[open.back()];
      match_step(at, open);
    }
    if (!open.empty()) wrong(open.back(), "the scope is never closed");

    next_action_.assign(steps_.size() + 1, steps_.size());
    for (std::size_t at = steps_.size(); at-- > 0;) {
      const StepKind kind = steps_[at].kind;
      // A walk stops at the End of a landing, so that one that comes there without an exception is found
      // wrong.
      const bool ends_landing = kind == StepKind::End && steps_[jump_[at]].kind == StepKind::Landing;
      const bool does_nothing = kind == StepKind::Block || kind == StepKind::Loop || kind == StepKind::Try ||
                                kind == StepKind::Landing || (kind == StepKind::End && !ends_landing);
      next_action_[at] = does_nothing             ? next_action_[at + 1]
                         : kind == StepKind::Else ? next_action_[end_[jump_[at]]]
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
      case StepKind::IfLabel:
      case StepKind::Landing: open.push_back(at); break;
      case StepKind::Else: {
        const std::size_t scope = jump_[at] = scope_at(0);
        const bool is_if = steps_[scope].kind == StepKind::If || steps_[scope].kind == StepKind::IfLabel;
        if (!is_if || jump_[scope] != 0) wrong(at, "Else has no If");
        jump_[scope] = at;
        break;
      }
      case StepKind::End:
        jump_[at] = scope_at(0);
        end_[open.back()] = at;
        if (steps_[open.back()].kind == StepKind::Landing) check_landing(open.back(), at);
        if (jump_[open.back()] == 0) jump_[open.back()] = at;
        open.pop_back();
        break;
      case StepKind::Br:
      case StepKind::BrIf:
      case StepKind::BrIfLabel: jump_[at] = scope_at(step.depth); break;
      case StepKind::BrTable:
      case StepKind::BrTableLabel:
      case StepKind::Try:
        if (step.depth >= plan_.tables.size() ||
            plan_.tables[step.depth] >= plan_.tables.size() - step.depth) {
          wrong(at, "its table is out of range");
        }
        for (std::size_t i = 1; i <= plan_.tables[step.depth]; ++i) {
          table_scopes_[step.depth + i] = scope_at(plan_.tables[step.depth + i]);
        }
        if (step.kind == StepKind::Try) {
          check_try(at);
          open.push_back(at);
        }
        break;
      default: break;
    }
  }

  void check_try(std::size_t at) const {
    const BlockId block = steps_[at].id;
    const std::size_t clauses = plan_.depths(steps_[at]).size();
    if (block >= handlers_of_.size() || clauses == 0 || clauses > handlers_of_[block].size())
      wrong(at, "its clauses are not those of its block");
  }

  void check_landing(std::size_t at, std::size_t end) const {
    const HandlerId id = steps_[at].id;
    if (id >= graph_.handlers().size()) wrong(at, "there is no such handler");
    if (!is_at({end + 1}, StepKind::HandlerCode, id))
      wrong(end, "the handler's code does not follow its landing");
    const Step& last = steps_[end - 1];
    const bool leaves = last.kind == StepKind::Br || last.kind == StepKind::BrTable ||
                        last.kind == StepKind::BrTableLabel || last.kind == StepKind::Return ||
                        last.kind == StepKind::Unreachable;
    if (graph_.handlers()[id].has_payload && !leaves) wrong(end, "an Unreachable is missing before it");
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
      const std::size_t at = walk.at = next_action_[walk.at];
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
      const std::size_t after = graph_.has_results() ? walk.at + 1 : next_action_[walk.at + 1];
      if (steps_[walk.at].implicit && after != steps_.size()) wrong(walk.at, "the return cannot be left out");
    } else if (!ends(Terminator::Unreachable, StepKind::Unreachable) || walk.at != at + 1) {
      wrong(at, "the block's terminator does not follow its code");
    }
  }

  // The clauses around a block's code, from the inside out, must be its handlers. Only a catch-all hides
  // more.
  void check_handlers(std::size_t at) const {
    const BlockId block = steps_[at].id;
    const std::vector<HandlerId>& handlers = handlers_of_[block];
    if (handlers.empty() && !graph_.blocks()[block].may_throw) return;
    std::size_t matched = 0;
    for (std::size_t scope = try_around_[at]; scope != kNoStep; scope = try_around_[scope]) {
      const Step& step = steps_[scope];
      for (std::size_t i = 0; i < plan_.depths(step).size(); ++i) {
        if (matched == handlers.size()) wrong(at, "a clause around it is none of its handlers");
        const Graph::Handler& handler = graph_.handlers()[handlers[matched++]];
        if (graph_.handlers()[handlers_of_[step.id][i]].clause != handler.clause)
          wrong(at, "a clause around it catches something else than its handler");
        expect_catch(scope, table_scopes_[step.depth + 1 + i], handler);
        if (handler.catches_all) return;
      }
    }
    if (matched != handlers.size()) wrong(at, "one of its handlers has no clause around it");
  }

  // Follows a clause of the Try at `at`, which branches to `scope`.
  void expect_catch(std::size_t at, std::size_t scope, const Graph::Handler& handler) const {
    if (steps_[scope].kind != StepKind::Landing) {
      if (handler.has_payload || handler.code != kNone)
        wrong(at, "a handler with payload or code has no landing");
      return expect_arrival(advance({branch_to(scope)}), handler.to, kNone);
    }
    const Graph::Handler& landed = graph_.handlers()[steps_[scope].id];
    if (landed.clause != handler.clause || landed.to != handler.to || landed.code != handler.code)
      wrong(at, "a clause leads to the landing of another handler");
    expect_arrival(advance({end_[scope] + 2}), handler.to, kNone);
  }

  const Graph& graph_;
  const Plan& plan_;
  const std::vector<Step>& steps_;
  std::vector<std::vector<EdgeId>> edges_of_;
  std::vector<std::vector<HandlerId>> handlers_of_;
  std::vector<const std::vector<std::uint32_t>*> tables_;
  std::vector<std::size_t> jump_;  // of an If, its Else or End; of an Else, an End or a branch, its scope
  std::vector<std::size_t> end_;
  std::vector<std::size_t> table_scopes_;
  std::vector<std::size_t> try_around_;   // the innermost Try that holds a step, or kNoStep
  std::vector<std::size_t> next_action_;  // the first step from here on that does something
};

}  // namespace

std::optional<Error> check_plan(const Graph& graph, const Plan& plan) {
  return catch_failure([&] { PlanChecker(graph, plan).check(); });
}

}  // namespace reloop
