// Infers the types of a function's variables. Numbers and vectors must agree exactly, so they are unified: a
// union-find holds the variables and literals of one type. A reference may go where a supertype is needed, so
// a reference without a stated type gets the least type that holds all that flows into it.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/typing.h"

namespace reloop::formats {

class TypeClasses {
 public:
  using Term = std::uint32_t;

  enum class Fit : std::uint8_t { No, Yes, Undecided };

  explicit TypeClasses(const ir::TypeStore& store) : store_(store) {}

  void reset();

  Term fresh() {
    terms_.push_back({size_of(terms_)});
    return terms_.back().parent;
  }
  // The first terms stand for the types that a word names.
  Term of(ir::Type type) {
    if (index_of(type) < ir::kValueTypes) return index_of(type);
    terms_.push_back({size_of(terms_), type, Knowledge::Stated});
    return terms_.back().parent;
  }

  // States a type, before anything flows. False if another has been stated.
  bool state(Term term, ir::Type type);
  // A value of `from` goes where one of `to` is needed. If that is undecided, ask `fits` after `solve`.
  Fit flow(Term from, Term to) {
    return root(from) == root(to) ? Fit::Yes : flow_between(root(from), root(to));
  }
  // The result of an instruction for which ir::narrows_result holds.
  Term narrowed(ir::Op op, Term operand);
  void add_float_literal(Term term) { terms_[root(term)].has_float_literal = true; }

  // kOpenType if it may still change.
  ir::Type known(Term term) {
    const Node& node = terms_[root(term)];
    return node.knowledge == Knowledge::Stated ? node.type : ir::kOpenType;
  }

  // Call it when everything has flowed.
  void solve();
  // Literals decide what is still open. Before `solve`, it is good enough for a message.
  ir::Type decided(Term term);
  bool fits(Term from, Term to) { return store_.is_subtype(decided(from), decided(to)); }

 private:
  enum class Knowledge : std::uint8_t {
    None,
    Guess,  // It is a reference that is related to `type`, and keeps that type if nothing flows into it.
    Bound,  // What has flowed into it so far has `type`.
    Stated,
  };

  struct Node {
    Term parent;
    ir::Type type = ir::kOpenType;
    Knowledge knowledge = Knowledge::None;
    bool has_float_literal = false;
  };

  struct Flow {
    Term from;
    Term to;
    ir::Op through;  // Nop, or what narrows the type on the way
  };

  Term root(Term term) {
    while (terms_[term].parent != term) term = terms_[term].parent = terms_[terms_[term].parent].parent;
    return term;
  }
  Fit flow_between(Term from, Term to);
  bool widen(const Flow& flow);

  const ir::TypeStore& store_;
  std::vector<Node> terms_;
  std::vector<Flow> flows_;  // into references whose type is not stated
};

}  // namespace reloop::formats
