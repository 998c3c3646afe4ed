// A *chain* is the list of clauses that an exception meets at some place in the code, the innermost first. A
// clause is what a handler matches, and the scope that it branches to.
//
// Nested try_tables add their clauses in front of those around them, so chains form a tree: a chain's parent
// is the chain without its first clause, and its ancestors are its *tails*.
#pragma once

#include <map>
#include <tuple>

#include "graph/ancestry.h"
#include "structure/draft.h"
#include "structure/flow_graph.h"

namespace reloop::structure {

enum Chain : std::uint32_t { kNoClauses = 0 };

class Chains {
 public:
  Chains();

  // The chain that the Code step of a block with handlers needs. Equal chains get the same id.
  Chain add(const FlowGraph& flow, const Draft& draft, const Step& code);

  [[nodiscard]] std::uint32_t count() const { return rows_.size(); }
  [[nodiscard]] std::uint32_t length(Chain chain) const { return tree_.depth(chain); }
  [[nodiscard]] Scope first_target(Chain chain) const { return rows_[chain].target; }
  [[nodiscard]] Chain rest(Chain chain) const { return Chain{tree_.parent(chain)}; }

  // A chain is *closed* if it ends in a catch-all. Then no clause around it matters.
  [[nodiscard]] bool is_closed(Chain chain) const { return rows_[chain].is_closed; }
  // The innermost scope that one of its clauses branches to. A Try for the chain must stand inside that.
  [[nodiscard]] Scope innermost_target(Chain chain) const { return rows_[chain].innermost_target; }
  // A block whose handlers are just this chain, or kNone.
  [[nodiscard]] BlockId block_with(Chain chain) const { return rows_[chain].block; }

  // A chain counts as its own tail.
  [[nodiscard]] bool is_tail(Chain tail, Chain chain) const { return tree_.contains(tail, chain); }
  [[nodiscard]] Chain common_tail(Chain a, Chain b) const { return Chain{tree_.common_ancestor(a, b)}; }

 private:
  struct Row {
    Scope target{};
    Scope innermost_target{};
    BlockId block = kNone;
    bool is_closed = false;
  };

  Chain prepend(const Graph::Handler& handler, Scope target, Chain tail);

  Table<Chain, Row> rows_;
  graph::Ancestry tree_;
  std::map<std::tuple<Scope, std::uint32_t, Chain>, Chain> ids_;
};

}  // namespace reloop::structure
