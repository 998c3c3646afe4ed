// What is known of references at a place in the code, beyond their declared types: from the tests that led
// there, from the casts and accesses that did not trap, and from what the parameters of blocks are given.
//
// It follows a walk of the dominator tree in preorder. A reference and its casts share one stack of facts. A
// fact whose block no longer dominates never will again, so it is popped when it is next looked at.
#pragma once

#include "passes/helpers/objects.h"

namespace reloop::passes {

// The greatest type that is below both. They must have a common supertype.
Type meet(const ir::TypeStore& types, Type a, Type b);

// Parameters and selects that hand a reference on, with the least type of all that enters them.
struct Web {
  List<Value, 8> joins;
  Type type;
};

class KnownTypes {
 public:
  explicit KnownTypes(const FunctionContext& context);

  // Learns from the branch that leads to the block.
  void enter(BlockId block);
  // Learns from an instruction that has run.
  void pass(Value inst);

  // The value that `reference` is a cast of, or else itself.
  [[nodiscard]] Value origin(Value reference) const {
    const bool has_origin = index_of(reference) < values_.size() && values_[reference].origin != Value::None;
    return has_origin ? values_[reference].origin : reference;
  }
  [[nodiscard]] Maker maker(Value reference) const { return {context_.module, body_, origin(reference)}; }
  // The narrowest type that the reference is sure to have here.
  Type type_of(Value reference);
  // The latest cast of the same reference that has run, or None.
  Value last_cast(Value reference);
  // Nothing if `reference` is no parameter or select, or if its web is large.
  [[nodiscard]] std::optional<Web> web_of(Value reference) const;

 private:
  struct Fact {
    BlockId block;
    Type type;
    Value cast;
    std::uint32_t below;
  };

  struct ValueFacts {
    Value origin = Value::None;
    std::uint32_t top = kNone;  // in facts_
    BlockId block = kNone;      // of a parameter, but for the entry's
    std::uint32_t position = 0;
  };

  const Fact* top_fact(Value reference);
  void learn(Value reference, Type type, Value cast = Value::None);
  void learn_test(Value test, bool holds);

  const FunctionContext& context_;
  const ir::TypeStore& types_;
  const ir::Body& body_;
  const ir::Cfg& cfg_;
  const graph::DominatorPreorder& preorder_;
  ValueMap<ValueFacts> values_;
  Worklist<Fact> facts_;
  BlockId block_ = 0;
};

}  // namespace reloop::passes
