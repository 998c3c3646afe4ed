// Puts the tables that lead to the headers of an irreducible loop end to end in one, which also becomes the
// loop's way in. A jump then takes one br_table, not its own and a dispatcher's. It needs lowered switches.
//
// A switch keeps the test for its default, and passes the joined table its value plus the place where its own
// entries start. Its edges' arguments go along in *slots*: parameters that all the switches share.

#include <algorithm>
#include <map>

#include "ir/weight.h"
#include "passes/helpers/cost.h"
#include "passes/helpers/growth.h"
#include "passes/helpers/irreducible_loops.h"
#include "passes/passes.h"
#include "support/wasm_limits.h"

namespace reloop::passes {
namespace {

using graph::LoopId;

// The graph as it was before any table was joined.
struct IrreducibleLoops {
  const ir::Cfg& cfg;
  const graph::Dominators& dominators;
  const graph::LoopForest& forest;
  std::vector<LoopId> headed;
};

// The loop whose joined table could take over a switch's entries, or kNone. The table will lie just below the
// headers' dominator, so no target may depend on a block that is deeper.
LoopId loop_to_join(const ir::Body& body, const IrreducibleLoops& loops, BlockId id) {
  constexpr std::size_t kLeastHeaders = 3;  // fewer make do with a br_if
  const ir::Block& block = body.blocks[id];
  const bool has_holes = block.cases.size() <= block.cases.back().value;
  const auto edges = std::span<const ir::Edge>(block.edges).first(block.edges.size() - (has_holes ? 0 : 1));
  const auto rank = [&](const ir::Edge& edge) {
    const LoopId loop = loops.headed[edge.to];
    return std::tuple(loops.dominators.tree().depth(edge.to), loop != kNone,
                      loop != kNone && loops.forest.contains(loop, id));
  };
  const auto by_rank = [&](const ir::Edge& a, const ir::Edge& b) { return rank(a) < rank(b); };
  const LoopId loop = loops.headed[std::max_element(edges.begin(), edges.end(), by_rank)->to];
  return loop != kNone && loops.forest.headers(loop).size() >= kLeastHeaders ? loop : kNone;
}

class TableJoiner {
 public:
  explicit TableJoiner(Editor& edit) : edit_(edit), body_(edit.body()) {
    table_.operands = params_ = {edit.make_param(Type::I32)};
  }

  void add_switch(BlockId id) {
    start_source({id, kNone});
    std::vector<std::uint32_t> moved(body_.blocks[id].edges.size(), kNone);
    for (const std::uint32_t edge : body_.blocks[id].edges_by_value()) {
      if (moved[edge] == kNone) moved[edge] = add_edge(body_.blocks[id].edges[edge]);
      add_case(moved[edge]);
    }
  }

  void add_way_in(ir::EdgeRef way) {
    start_source(way);
    add_case(add_edge(body_.blocks[way.from].edges[way.index]));
  }

  // Each source must assign all the slots, so those that pass very different things stay apart.
  [[nodiscard]] bool pays() const {
    std::size_t passed = 0;
    for (const Source& source : sources_) passed += source.passed.size();
    return table_.cases.size() < kMaxTableTargets &&
           sources_.size() * params_.size() <= 2 * passed + 4 * sources_.size();
  }

  // The bytes that joining adds, for a loop with so many headers.
  [[nodiscard]] std::int64_t growth(std::size_t headers) const {
    // A switch gains the test for its default, the addition and a branch, and loses its own br_table.
    // Those take longer numbers in a large table. The figures fit automata of 40 to 2,000 states.
    const std::int64_t switch_bytes = 7 * std::max(signed_leb_bytes(size_of(table_.cases)), 2);
    // A header loses its slot in a dispatcher's table, and most lose the code that sets the label for them.
    constexpr std::int64_t kHeaderBytes = 7;
    std::int64_t bytes = -kHeaderBytes * static_cast<std::int64_t>(headers);
    for (const Source& source : sources_) {
      const auto idle_slots = static_cast<std::int64_t>(params_.size() - 1 - source.passed.size());
      bytes += (source.edge.index == kNone ? switch_bytes : 0) + 2 * kLocalBytes * idle_slots;
    }
    return bytes;
  }

  // Ways in come first, since one may be the default of a switch.
  void apply() {
    const BlockId table = edit_.add_block();
    for (const Value param : params_) edit_.add_param(table, param);
    for (auto source = sources_.rbegin(); source != sources_.rend(); ++source) {
      const BlockId from = source->edge.from;
      const std::uint32_t index = source->edge.index;
      ir::Edge jump = jump_from(*source, table);
      if (index == kNone) {
        edit_.at(body_.blocks[from].position, [&] { guard(from, std::move(jump)); });
      } else {
        jump.weight = body_[source->edge].weight;
        edit_.set_edge(source->edge, std::move(jump));
      }
    }
    edit_.set_ending(table, std::move(table_));
  }

 private:
  struct Source {
    ir::EdgeRef edge;  // without an index for a whole switch
    std::uint32_t first_case;
    std::map<Value, Value> passed;  // by slot
  };

  void start_source(ir::EdgeRef edge) {
    sources_.push_back({edge, size_of(table_.cases), {}});
    slot_of_.clear();
  }

  void add_case(std::uint32_t edge) { table_.cases.push_back({table_.cases.size(), edge}); }

  // Returns the table's edge that stands for one of the newest source's.
  std::uint32_t add_edge(ir::Edge edge) {
    for (std::size_t i = 0; i < edge.args.size(); ++i)
      edge.args[i] = pass(edge.args[i], body_[body_.blocks[edge.to].params[i]].variable);
    const auto [found, is_new] = edges_.try_emplace({edge.to, edge.args}, size_of(table_.edges));
    if (is_new) table_.edges.push_back({edge.to, 0, edge.args});
    float& weight = table_.edges[found->second].weight;
    weight = ir::capped_weight(double{weight} + edge.weight);
    return found->second;
  }

  // Returns what stands for `value` in the table. Slots go by variable, so that each can share its local.
  Value pass(Value value, std::uint32_t variable) {
    const Type type = body_[value].type;
    const auto [known, is_new] = slot_of_.try_emplace({variable, value}, value);
    if (!is_new) return known->second;
    std::vector<Value>& slots = slots_[{variable, type}];
    std::map<Value, Value>& passed = sources_.back().passed;
    const auto is_taken = [&](Value slot) { return passed.contains(slot); };
    const std::size_t free = std::partition_point(slots.begin(), slots.end(), is_taken) - slots.begin();
    if (free != 0 && body_.is_constant(value)) return value;
    if (free == slots.size()) slots.push_back(params_.push_back(edit_.make_param(type, variable)));
    passed[slots[free]] = value;
    return known->second = slots[free];
  }

  ir::Edge jump_from(const Source& source, BlockId table) {
    ir::Edge jump{table, 1, {edit_.constant(Type::I32, source.first_case)}};
    for (const Value slot : std::span<const Value>(params_).subspan(1)) {
      const auto found = source.passed.find(slot);
      jump.args.push_back(found != source.passed.end() ? found->second : edit_.constant(body_[slot].type, 0));
    }
    return jump;
  }

  // Turns a switch into the test for its default.
  void guard(BlockId id, ir::Edge jump) {
    const ir::Block& block = body_.blocks[id];
    const Value value = block.operands[0];
    const Value count = edit_.constant(Type::I32, block.cases.back().value + 1);
    Value& index = jump.args[0];
    index = body_[index].bits() == 0
                ? value
                : edit_.append(id, ir::Operation::of(Op::I32Add), Type::I32, {value, index});
    const Value is_default = edit_.append(id, ir::Operation::of(Op::I32GeU), Type::I32, {value, count});
    edit_.set_ending(id, ir::Ending::branch(is_default, {block.edges.back().to, 1, block.edges.back().args},
                                            std::move(jump)));
  }

  Editor& edit_;
  const ir::Body& body_;
  ir::ValueList params_;  // of the joined table's block: its value, and then the slots
  ir::Ending table_{ir::Exit::Switch};
  std::vector<Source> sources_;
  std::map<std::pair<BlockId, ir::ValueList>, std::uint32_t> edges_;
  std::map<std::pair<std::uint32_t, Type>, std::vector<Value>> slots_;
  std::map<std::pair<std::uint32_t, Value>, Value> slot_of_;  // for the newest source, by variable and value
};

// `home` has the loop of each switch that may be joined.
bool join(Editor& edit, const IrreducibleLoops& loops, std::span<const LoopId> home,
          std::span<const BlockId> switches, GrowthBudget& budget) {
  const ir::Body& body = edit.body();
  const LoopId loop = home[switches[0]];
  const auto is_inside = [&](BlockId id) { return loops.forest.contains(loop, id); };
  if (std::count_if(switches.begin(), switches.end(), is_inside) < 2) return false;
  TableJoiner joiner(edit);
  for (const BlockId id : switches) joiner.add_switch(id);
  for (const BlockId header : loops.forest.headers(loop)) {
    for (const ir::EdgeRef way : loops.cfg.incoming[header]) {
      const bool is_default = way.index + 1 == body.blocks[way.from].edges.size();
      if (!is_inside(way.from) && (home[way.from] == kNone || (home[way.from] == loop && is_default)))
        joiner.add_way_in(way);
    }
  }
  if (!joiner.pays() || !budget.spend(joiner.growth(loops.forest.headers(loop).size()))) return false;
  joiner.apply();
  return true;
}

}  // namespace

void join_tables(const FunctionContext& context) {
  if (!context.lowering->may_dispatch() || !context.lowering->for_speed()) return;
  const ir::Body& body = context.body;
  const auto is_switch = [](const ir::Block& block) { return block.exit == ir::Exit::Switch; };
  if (std::count_if(body.blocks.begin(), body.blocks.end(), is_switch) < 2) return;
  Analyses& analyses = context.analyses;
  if (analyses.dominators().reducible()) return;
  const IrreducibleLoops loops{analyses.cfg(), analyses.dominators(), analyses.loops(),
                               find_irreducible_headers(context)};
  std::vector<LoopId> home(body.blocks.size(), kNone);
  std::map<LoopId, std::vector<BlockId>> groups;
  for (const BlockId id : loops.cfg.order.nodes()) {
    if (is_switch(body.blocks[id])) home[id] = loop_to_join(body, loops, id);
    if (home[id] != kNone) groups[home[id]].push_back(id);
  }
  GrowthBudget budget(context);
  for (const auto& [loop, switches] : groups) {
    if (join(context.edit, loops, home, switches, budget)) ++context.lowering->dispatchers;
  }
}

}  // namespace reloop::passes
