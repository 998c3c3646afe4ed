// Type inference by unification: a union-find whose classes hold the variables and literals that must agree.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/typing.h"

namespace reloop::formats {

class TypeClasses {
 public:
  // The first terms stand for the types themselves.
  using Term = std::uint32_t;
  static Term of(ir::Type type) { return index_of(type); }

  void reset() {
    terms_.clear();
    while (terms_.size() < ir::kValueTypes) fresh();
  }

  Term fresh() {
    terms_.push_back({size_of(terms_), false});
    return terms_.back().parent;
  }

  // False if they have different types.
  bool unify(Term a, Term b) {
    a = root(a), b = root(b);
    if (a > b) std::swap(a, b);
    if (b < ir::kValueTypes) return a == b;
    terms_[b].parent = a;
    if (terms_[b].has_float_literal) terms_[a].has_float_literal = true;
    return true;
  }

  void add_float_literal(Term term) { terms_[root(term)].has_float_literal = true; }

  // kOpenType if nothing has fixed it so far.
  ir::Type known(Term term) {
    term = root(term);
    return term < ir::kValueTypes ? static_cast<ir::Type>(term) : ir::kOpenType;
  }

  // Once all is unified, literals decide what is still open.
  ir::Type decided(Term term) {
    const ir::Type type = known(term);
    if (type != ir::kOpenType) return type;
    return terms_[root(term)].has_float_literal ? ir::Type::F64 : ir::Type::I32;
  }

 private:
  struct Node {
    Term parent;
    bool has_float_literal;
  };

  Term root(Term term) {
    while (terms_[term].parent != term) term = terms_[term].parent = terms_[terms_[term].parent].parent;
    return term;
  }

  std::vector<Node> terms_;
};

}  // namespace reloop::formats
