#include "structure/chains.h"

#include <algorithm>

namespace reloop::structure {

Chains::Chains() {
  rows_.add({});
  tree_.reserve(count());
  tree_.add_root(kNoClauses);
}

Chain Chains::add(const FlowGraph& flow, const Draft& draft, const Step& code) {
  // A copy of a block has the same handlers as the original, though they may lead to other scopes.
  const IdRange<Edge> handlers = flow.handlers_of(Node{code.id});
  const IdSpan<Scope> targets = draft.table_of(code);
  RELOOP_ASSERT(handlers.size() == targets.size());
  Chain chain = kNoClauses;
  for (std::uint32_t i = handlers.size(); i-- > 0;)
    chain = prepend(flow.handler(handlers[i]), targets[i], chain);
  if (rows_[chain].block == kNone) rows_[chain].block = code.id;
  return chain;
}

Chain Chains::prepend(const Graph::Handler& handler, Scope target, Chain tail) {
  const auto [found, is_new] = ids_.try_emplace({target, handler.clause, tail});
  if (is_new) {
    found->second = rows_.add({.target = target,
                               .innermost_target = std::max(target, innermost_target(tail)),
                               .is_closed = handler.catches_all || is_closed(tail)});
    tree_.reserve(count());
    tree_.add_leaf(found->second, tail);
  }
  return found->second;
}

}  // namespace reloop::structure
