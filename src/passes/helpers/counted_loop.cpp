// A counter with an odd step takes every value of its type, so it comes to equal any limit. It is enough that
// the loop is left then.
#include "passes/helpers/counted_loop.h"

#include "passes/helpers/queries.h"

namespace reloop::passes {
namespace {

// For a comparison of integers, its outcome on equal operands.
std::optional<bool> outcome_when_equal(Op op) {
  const ir::OpInfo& row = ir::info(op);
  if (row.family != ir::Family::Comparison || !ir::is_integer(row.params[0]) || row.arity != 2)
    return std::nullopt;
  return row.relation.if_equal;
}

bool is_odd_step(const ir::Body& body, Value from, Value to) {
  const Op op = body[to].op;
  if (op != Op::I32Add && op != Op::I32Sub && op != Op::I64Add && op != Op::I64Sub) return false;
  const std::span<const Value> operands = body.operands(to);
  return operands[0] == from && body.is_constant(operands[1]) && body[operands[1]].bits() % 2 == 1;
}

}  // namespace

bool is_counted(const ir::Body& body, const Regions& regions, const Region& region,
                const HeaderEdges& edges) {
  std::vector<Value> counters;  // before and after their step
  const ir::ValueList& params = body.blocks[edges.header].params;
  for (std::size_t i = 0; i < params.size(); ++i) {
    const Value next = body[edges.back.front()].args[i];
    const auto takes_the_step = [&](ir::EdgeRef edge) { return body[edge].args[i] == next; };
    if (is_odd_step(body, params[i], next) &&
        std::all_of(edges.back.begin(), edges.back.end(), takes_the_step))
      counters.insert(counters.end(), {params[i], next});
  }
  const auto is_counter = [&](Value value) {
    return std::find(counters.begin(), counters.end(), value) != counters.end();
  };
  const auto meets = [&](Value counter, Value limit) {
    return !regions.makes(region.loop, limit) && is_counter(counter);
  };

  const graph::Ancestry& dominators = regions.dominators().tree();
  BlockId on_every_turn = edges.back.front().from;
  for (const ir::EdgeRef edge : edges.back)
    on_every_turn = dominators.common_ancestor(on_every_turn, edge.from);
  constexpr std::size_t kMostExitsTried = 8;
  for (const ir::EdgeRef exit :
       std::span(region.exits).first(std::min(region.exits.size(), kMostExitsTried))) {
    if (body.blocks[exit.from].exit != ir::Exit::If || !dominators.contains(exit.from, on_every_turn))
      continue;
    const Value test = body.blocks[exit.from].operands[0];
    const std::span<const Value> operands = body.operands(test);
    const Op op = body[test].op;
    if (is_counter(test) || ((op == Op::I32Eqz || op == Op::I64Eqz) && is_counter(operands[0]))) return true;
    if (outcome_when_equal(op) == (exit.index == 0) &&
        (meets(operands[0], operands[1]) || meets(operands[1], operands[0]))) {
      return true;
    }
  }
  return false;
}

}  // namespace reloop::passes
