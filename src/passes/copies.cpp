// In SSA form the only copies left are block parameters: those that only ever get one value, and those that
// always get the same value as another parameter of their block.
//
// Take the graph in which each argument leads to its parameter, and a root leads to every *source*:
// a value that is known not to be a copy. A parameter only ever gets `v` exactly when `v` dominates it in
// that graph. So one dominator tree finds them all, in cycles of any shape, in O(E log N).
#include "graph/group_edges.h"
#include "passes/helpers/hash.h"
#include "passes/helpers/queries.h"
#include "passes/passes.h"

namespace reloop::passes {
namespace {

class ValueFlow {
 public:
  ValueFlow(const ir::Body& body, const ir::Cfg& cfg) : node_of_(body.value_count(), kNone) {
    for (BlockId id = 1; id < body.blocks.size(); ++id) {
      for (const Value param : body.blocks[id].params) node_of_[param] = kRoot;
    }
    Worklist<std::pair<BlockId, std::uint32_t>> slots;
    for (const BlockId id : cfg.order.nodes().subspan(1)) {
      const ir::ValueList& params = body.blocks[id].params;
      for (std::uint32_t i = 0; i < params.size(); ++i) {
        const bool is_source = merges_sources(body, cfg.incoming[id], i);
        node_of_[params[i]] = is_source ? kNone : add_node(params[i]);
        if (!is_source) slots.push_back({id, i});
      }
    }
    first_source_ = size_of(values_);
    if (slots.empty()) return;
    Worklist<std::pair<graph::Node, graph::Node>> edges;
    for (const auto& [block, index] : slots) {
      for (const ir::EdgeRef edge : cfg.incoming[block]) {
        const Value arg = body[edge].args[index];
        if (node_of_[arg] == kNone) {
          node_of_[arg] = add_node(arg);
          edges.push_back({kRoot, node_of_[arg]});
        }
        edges.push_back({node_of_[arg], node_of_[body.blocks[block].params[index]]});
      }
    }
    graph_ = graph::group_edges(size_of(values_), [&](const auto& add) {
      for (const auto& edge : edges) add(edge.first, edge.second);
    });
  }

  void replace_copies(Editor& edit) const {
    if (first_source_ == kRoot + 1) return;
    graph::Order order;
    graph::Dominators dominators;
    order.compute(graph_, kRoot);
    dominators.compute(graph_, order);
    for (graph::Node param = kRoot + 1; param < first_source_; ++param) {
      const graph::Node source = dominators.immediate(param);
      if (source != kRoot) edit.replace(values_[param], values_[source]);
    }
  }

 private:
  static constexpr graph::Node kRoot = 0;

  // A parameter that gets two different sources is no copy, and so is a source itself. Most are such.
  [[nodiscard]] bool merges_sources(const ir::Body& body, std::span<const ir::EdgeRef> incoming,
                                    std::uint32_t index) const {
    Value first = Value::None;
    for (const ir::EdgeRef edge : incoming) {
      const Value arg = body[edge].args[index];
      if (body.is_caught(arg)) return true;  // It exists only on its edge.
      if (node_of_[arg] != kNone || arg == first) continue;
      if (first != Value::None) return true;
      first = arg;
    }
    return false;
  }

  graph::Node add_node(Value value) {
    values_.push_back(value);
    return size_of(values_) - 1;
  }

  ValueMap<graph::Node> node_of_;        // kRoot for a parameter that is still to be looked at
  Worklist<Value> values_{Value::None};  // the root, the parameters that may be copies, then their sources
  graph::Node first_source_ = 0;
  graph::Digraph graph_;
};

// Two parameters are twins if every edge gives them one value, or leaves both as they are.
void replace_twins(const ir::Body& body, BlockId block, std::span<const ir::EdgeRef> incoming, IdSet& seen,
                   Editor& edit) {
  const ir::ValueList& params = body.blocks[block].params;
  const auto argument = [&](ir::EdgeRef edge, std::uint32_t i) {
    const Value value = edit.resolve(body[edge].args[i]);
    return value == params[i] ? Value::None : value;
  };
  seen.reset(size_of(params));
  for (std::uint32_t i = 0; i < params.size(); ++i) {
    if (edit.is_replaced(params[i])) continue;
    Hash hash;
    for (const ir::EdgeRef edge : incoming) hash.add(index_of(argument(edge, i)));
    const std::uint32_t twin = seen.intern(i, hash, [&](std::uint32_t other) {
      return body[params[i]].type == body[params[other]].type &&
             std::all_of(incoming.begin(), incoming.end(),
                         [&](ir::EdgeRef edge) { return argument(edge, i) == argument(edge, other); });
    });
    if (twin != i) edit.replace(params[i], params[twin]);
  }
}

}  // namespace

void propagate_copies(const FunctionContext& context) {
  const ir::Body& body = context.body;
  if (std::all_of(body.blocks.begin() + 1, body.blocks.end(),
                  [](const ir::Block& block) { return block.params.empty(); })) {
    return;
  }

  const ir::Cfg& cfg = context.analyses.cfg();
  ValueFlow(body, cfg).replace_copies(context.edit);
  IdSet seen;
  for (const BlockId block : cfg.order.nodes().subspan(1)) {
    if (body.blocks[block].params.size() > 1)
      replace_twins(body, block, cfg.incoming[block], seen, context.edit);
  }
  context.edit.finish();
}

}  // namespace reloop::passes
