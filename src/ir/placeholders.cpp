#include "ir/placeholders.h"

#include "support/buckets.h"

namespace reloop::ir {
namespace {

// The placeholders, and the parameters without a zero that they reach.
Worklist<Value> find_possible_nulls(const Body& body, ValueMap<bool>& may_be_null) {
  Buckets<Value> receivers;
  receivers.fill(body.value_count(), [&](const auto& add) {
    for (const Block& block : body.blocks) {
      for (const Edge& edge : block.edges) {
        for (std::size_t i = 0; i < edge.args.size(); ++i) {
          const Value param = body.blocks[edge.to].params[i];
          if (is_non_null(body[param].type)) add(index_of(edge.args[i]), param);
        }
      }
    }
  });
  Worklist<Value> found;
  const auto reach = [&](Value value) {
    if (!std::exchange(may_be_null[value], true)) found.push_back(value);
  };
  for (const Block& block : body.blocks) {
    for_each_use(body, block, [&](Value value) {
      if (body.is_placeholder(value)) reach(value);
    });
  }
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const Value param : receivers[index_of(found[next])]) reach(param);
  }
  return found;
}

}  // namespace

bool replace_placeholders(Body& body) {
  if (!std::exchange(body.may_have_placeholders, false)) return false;
  ValueMap<bool> may_be_null(body.value_count());
  const Worklist<Value> found = find_possible_nulls(body, may_be_null);
  if (found.empty()) return false;

  const auto as_null = [&](Value value) {
    return body.is_placeholder(value) ? body.constant(nullable(body[value].type), 0) : value;
  };
  for (Block& block : body.blocks) {
    InstList code;
    const auto checked = [&](Value value) {
      if (!may_be_null[value]) return value;
      const Type type = body[value].type;
      return code.push_back(body.make(Operation::of(Op::RefAsNonNull), type, {as_null(value)}));
    };
    for (const Value inst : block.code) {
      for (std::uint32_t i = 0; i < body[inst].operand_count; ++i) {
        const Value operand = checked(body.operands(inst)[i]);
        body.operands(inst)[i] = operand;
      }
      code.push_back(inst);
    }
    for (Value& operand : block.operands) operand = checked(operand);
    for (Edge& edge : block.edges)
      std::transform(edge.args.begin(), edge.args.end(), edge.args.begin(), as_null);
    block.code = std::move(code);
  }
  for (const Value value : found) {
    if (body[value].op == Op::Param) body[value].type = nullable(body[value].type);
  }
  return true;
}

}  // namespace reloop::ir
