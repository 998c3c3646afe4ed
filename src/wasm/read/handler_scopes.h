// Turns the nested handlers of structured code, in either encoding, into edges from each call and throw.
//
// The older encoding names a scope's handlers only after its code. So the reader notes the scope that each
// such instruction stands in, and the edges are added when the function ends.
#pragma once

#include "ir/module.h"

namespace reloop::wasm {

class HandlerScopes {
 public:
  using Scope = std::uint32_t;  // kNone outside all

  // Its target takes the tag's values as parameters, and then, with `has_ref`, the exception.
  struct Clause {
    std::uint32_t tag;
    BlockId to;
    bool has_ref;
  };

  explicit HandlerScopes(const ir::Module& module) : module_(module) {}

  void clear();
  Scope open(Scope outer);
  // `delegate` hands what the scope does not catch to one that is further out.
  void set_outer(Scope scope, Scope outer) { scopes_[scope].outer = outer; }
  [[nodiscard]] Scope outer_of(Scope scope) const { return scopes_[scope].outer; }
  std::vector<Clause>& clauses_of(Scope scope) { return scopes_[scope].clauses; }
  // The block must end in Exit::Try or Exit::Throw, and have no handlers yet.
  void cover(BlockId block, Scope scope) { sites_.emplace_back(block, scope); }

  // Gives the covered blocks their handlers.
  void finish(ir::Body& body);

 private:
  struct Node {
    Scope outer;
    std::vector<Clause> clauses;
  };

  void inherit_clauses(Node& scope);
  void add_handlers(ir::Body& body, BlockId block, std::span<const Clause> clauses) const;
  Clause add_sorting_block(ir::Body& body, std::span<const Clause> clauses) const;

  const ir::Module& module_;
  std::vector<Node> scopes_;  // each after the one that it is in
  std::vector<std::pair<BlockId, Scope>> sites_;
  std::vector<bool> is_listed_;  // by tag; all false between uses
};

}  // namespace reloop::wasm
