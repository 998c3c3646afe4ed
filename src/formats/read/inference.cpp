#include "formats/read/inference.h"

#include "support/buckets.h"

namespace reloop::formats {

void TypeClasses::reset() {
  terms_.clear();
  flows_.clear();
  for (Term term = 0; term < ir::kValueTypes; ++term)
    terms_.push_back({term, ir::Type{term}, Knowledge::Stated});
}

bool TypeClasses::state(Term term, ir::Type type) {
  Node& node = terms_[root(term)];
  if (node.knowledge == Knowledge::Stated) return node.type == type;
  if (!ir::is_reference(type)) return flow(of(type), term) == Fit::Yes;
  node.type = type;
  node.knowledge = Knowledge::Stated;
  return true;
}

TypeClasses::Fit TypeClasses::flow_between(Term from, Term to) {
  Node& source = terms_[from];
  Node& target = terms_[to];
  if (source.knowledge == Knowledge::Stated && target.knowledge == Knowledge::Stated)
    return store_.is_subtype(source.type, target.type) ? Fit::Yes : Fit::No;
  if (!ir::is_reference(source.type) && !ir::is_reference(target.type)) {
    Node& joining = from < to ? target : source;
    joining.parent = std::min(from, to);
    terms_[joining.parent].has_float_literal |= joining.has_float_literal;
    return Fit::Yes;
  }
  Node& open = source.knowledge == Knowledge::None ? source : target;
  if (open.knowledge == Knowledge::None) {
    open.type = &open == &source ? target.type : source.type;
    open.knowledge = Knowledge::Guess;
  }
  if (!store_.common_supertype(source.type, target.type)) return Fit::No;
  if (target.knowledge != Knowledge::Stated) flows_.push_back({from, to, ir::Op::Nop});
  return Fit::Undecided;
}

TypeClasses::Term TypeClasses::narrowed(ir::Op op, Term operand) {
  const Term result = fresh();
  if (const ir::Type type = terms_[root(operand)].type; ir::is_reference(type))
    terms_[result] = {result, ir::narrowed_result(op, type), Knowledge::Guess};
  flows_.push_back({operand, result, op});
  return result;
}

// Returns whether the target has changed.
bool TypeClasses::widen(const Flow& flow) {
  const ir::Type source = terms_[root(flow.from)].type;
  Node& target = terms_[root(flow.to)];
  if (!ir::is_reference(source) || target.knowledge == Knowledge::Stated) return false;
  ir::Type type = flow.through == ir::Op::Nop ? source : ir::narrowed_result(flow.through, source);
  if (target.knowledge == Knowledge::Bound) {
    type = store_.common_supertype(type, target.type).value_or(target.type);
    if (type == target.type) return false;
  }
  target.type = type;
  target.knowledge = Knowledge::Bound;
  return true;
}

// A type can widen only as often as it has supertypes, so this takes linear time.
void TypeClasses::solve() {
  if (flows_.empty()) return;
  Buckets<Flow> outgoing;
  outgoing.fill(size_of(terms_), [&](const auto& add) {
    for (const Flow& flow : flows_) add(root(flow.from), flow);
  });
  std::vector<Term> changed;
  for (const Knowledge start : {Knowledge::Stated, Knowledge::Guess}) {
    for (Term term = 0; term < terms_.size(); ++term) {
      if (terms_[term].knowledge != start) continue;
      if (start == Knowledge::Guess) terms_[term].knowledge = Knowledge::Bound;
      changed.push_back(term);
    }
    while (!changed.empty()) {
      const Term term = changed.back();
      changed.pop_back();
      for (const Flow& flow : outgoing[term]) {
        if (widen(flow)) changed.push_back(root(flow.to));
      }
    }
  }
}

ir::Type TypeClasses::decided(Term term) {
  const Node& node = terms_[root(term)];
  if (node.knowledge != Knowledge::None) return node.type;
  return node.has_float_literal ? ir::Type::F64 : ir::Type::I32;
}

}  // namespace reloop::formats
