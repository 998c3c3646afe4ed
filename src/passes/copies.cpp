// In SSA form the only copies left are block parameters: those that only ever get one value, and those that
// always get the same value as another parameter of their block.
//
// Take the graph in which each argument leads to its parameter, and a root leads to every value that is not
// such a parameter. A parameter only ever gets `v` exactly when `v` dominates it in that graph. So one
// dominator tree finds them all, in cycles of any shape, in O(E log N).
#include "graph/group_edges.h"
#include "passes/edit.h"
#include "passes/hash.h"
#include "passes/passes.h"

namespace reloop::passes {
namespace {

class ValueFlow {
 public:
  explicit ValueFlow(const ir::Body& body) : node_of_(body.value_count(), kNone) {
    for (BlockId id = 1; id < body.blocks.size(); ++id) {
      for (const Value param : body.blocks[id].params) node_of_[param] = add_node(param);
    }
    first_source_ = size_of(values_);
    std::vector<std::pair<graph::Node, graph::Node>> edges;
    for (const ir::Block& block : body.blocks) {
      for (const ir::Edge& edge : block.edges) {
        for (std::size_t i = 0; i < edge.args.size(); ++i) {
          graph::Node& from = node_of_[edge.args[i]];
          if (from == kNone) edges.emplace_back(kRoot, from = add_node(edge.args[i]));
          edges.emplace_back(from, node_of_[body.blocks[edge.to].params[i]]);
        }
      }
    }
    graph_ = graph::group_edges(size_of(values_), [&](const auto& add) {
      for (const auto& edge : edges) add(edge.first, edge.second);
    });
  }

  void replace_copies(Substitution& substitution) const {
    graph::Order order;
    graph::Dominators dominators;
    order.compute(graph_, kRoot);
    dominators.compute(graph_, order);
    for (graph::Node param = kRoot + 1; param < first_source_; ++param) {
      const graph::Node source = dominators.immediate(param);
      if (source != kRoot) substitution.replace(values_[param], values_[source]);
    }
  }

 private:
  static constexpr graph::Node kRoot = 0;

  graph::Node add_node(Value value) {
    values_.push_back(value);
    return size_of(values_) - 1;
  }

  ValueMap<graph::Node> node_of_;
  std::vector<Value> values_{Value::None};  // the root, the parameters, then the other arguments
  graph::Node first_source_ = 0;
  graph::Digraph graph_;
};

// Two parameters are twins if every edge gives them one value, or leaves both as they are.
void replace_twins(ir::Body& body, BlockId block, std::span<const ir::EdgeRef> incoming, IdSet& seen,
                   Substitution& substitution) {
  const std::vector<Value>& params = body.blocks[block].params;
  const auto argument = [&](ir::EdgeRef edge, std::uint32_t i) {
    const Value value = substitution.resolve(edge_at(body, edge).args[i]);
    return value == params[i] ? Value::None : value;
  };
  seen.reset(size_of(params));
  for (std::uint32_t i = 0; i < params.size(); ++i) {
    if (substitution.replaces(params[i])) continue;
    Hash hash;
    for (const ir::EdgeRef edge : incoming) hash.add(index_of(argument(edge, i)));
    const std::uint32_t twin = seen.intern(i, hash, [&](std::uint32_t other) {
      return std::all_of(incoming.begin(), incoming.end(),
                         [&](ir::EdgeRef edge) { return argument(edge, i) == argument(edge, other); });
    });
    if (twin != i) substitution.replace(params[i], params[twin]);
  }
}

}  // namespace

Changed propagate_copies(const FunctionContext& context) {
  ir::Body& body = context.body;
  if (std::all_of(body.blocks.begin() + 1, body.blocks.end(),
                  [](const ir::Block& block) { return block.params.empty(); })) {
    return Changed::Nothing;
  }
  Substitution substitution;
  ValueFlow(body).replace_copies(substitution);
  const ir::Cfg& cfg = context.analyses.cfg();
  IdSet seen;
  for (const BlockId block : cfg.order.nodes().subspan(1)) {
    if (body.blocks[block].params.size() > 1)
      replace_twins(body, block, cfg.incoming[block], seen, substitution);
  }
  return substitution.apply(body) ? Changed::Values : Changed::Nothing;
}

}  // namespace reloop::passes
