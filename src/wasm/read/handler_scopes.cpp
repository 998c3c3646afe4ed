#include "wasm/read/handler_scopes.h"

namespace reloop::wasm {

void HandlerScopes::clear() {
  scopes_.clear();
  sites_.clear();
}

HandlerScopes::Scope HandlerScopes::open(Scope outer) {
  scopes_.push_back({outer, {}});
  return size_of(scopes_) - 1;
}

void HandlerScopes::finish(ir::Body& body) {
  // Each call has an edge for each clause around it, so a deep nest with many tags would be quadratic.
  constexpr std::size_t kMostClauses = 16;
  for (Node& scope : scopes_) {
    inherit_clauses(scope);
    if (scope.clauses.size() > kMostClauses) scope.clauses = {add_sorting_block(body, scope.clauses)};
  }
  for (const auto& [block, scope] : sites_) add_handlers(body, block, scopes_[scope].clauses);
}

// Leaves in the list all the clauses that an exception from this scope can meet, in their order.
void HandlerScopes::inherit_clauses(Node& scope) {
  std::vector<Clause>& clauses = scope.clauses;
  if (scope.outer != kNone)
    clauses.insert(clauses.end(), scopes_[scope.outer].clauses.begin(), scopes_[scope.outer].clauses.end());
  is_listed_.resize(module_.tags.size());
  std::size_t kept = 0;
  for (const Clause& clause : clauses) {
    if (clause.tag != ir::kAnyTag && is_listed_[clause.tag]) continue;
    clauses[kept++] = clause;
    if (clause.tag == ir::kAnyTag) break;
    is_listed_[clause.tag] = true;
  }
  clauses.resize(kept);
  for (const Clause& clause : clauses) {
    if (clause.tag != ir::kAnyTag) is_listed_[clause.tag] = false;
  }
}

void HandlerScopes::add_handlers(ir::Body& body, BlockId block, std::span<const Clause> clauses) const {
  for (const Clause& clause : clauses) {
    ir::Edge edge{clause.to, ir::kColdWeight};
    body.add_payload(edge, module_.tag_values(clause.tag), clause.has_ref);
    body.blocks[block].add_handler(clause.tag, std::move(edge));
  }
  if (clauses.empty() && body.blocks[block].exit == ir::Exit::Try) body.blocks[block].exit = ir::Exit::Goto;
}

// The one clause that stands for them all: it catches everything, and throws it again under these.
HandlerScopes::Clause HandlerScopes::add_sorting_block(ir::Body& body,
                                                       std::span<const Clause> clauses) const {
  const BlockId block = body.add_block();
  body.append(block, ir::Operation::of(ir::Op::ThrowRef), ir::Type::Void,
              {body.add_param(block, ir::Type::ExnRef)});
  body.blocks[block].exit = ir::Exit::Throw;
  add_handlers(body, block, clauses);
  return {ir::kAnyTag, block, true};
}

}  // namespace reloop::wasm
