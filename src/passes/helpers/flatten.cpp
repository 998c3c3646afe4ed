#include "passes/helpers/flatten.h"

#include "ir/typing.h"
#include "passes/helpers/cost.h"
#include "passes/helpers/effects.h"
#include "passes/helpers/queries.h"

namespace reloop::passes {
namespace {

class Flattener {
 public:
  explicit Flattener(const FunctionContext& context)
      : context_(context), body_(context.body), edit_(context.edit), cfg_(context.analyses.cfg()) {}

  RELOOP_FLATTEN bool run() {
    bool changed = false;
    const std::span<const BlockId> order = cfg_.order.nodes();
    for (auto id = order.rbegin(); id != order.rend(); ++id) {
      const ir::Block& block = body_.blocks[*id];
      if (block.exit != ir::Exit::If || is_lopsided(block)) continue;
      changed |= make_selects(*id) || join_tests(*id, 0) || join_tests(*id, 1);
    }
    return changed;
  }

 private:
  // A branch that nearly always goes one way is predicted, and so quicker than doing both ways' work.
  [[nodiscard]] bool is_lopsided(const ir::Block& block) const {
    constexpr float kRatio = 16;
    const auto [light, heavy] = std::minmax(block.edges[0].weight, block.edges[1].weight);
    return context_.goal == Goal::Speed && heavy > light * kRatio;
  }

  // Whether a block is small, and reached by one edge alone.
  [[nodiscard]] bool is_arm(BlockId id, ir::Exit exit) const {
    constexpr std::size_t kMostInstructions = 4;
    const ir::Block& block = body_.blocks[id];
    return block.exit == exit && cfg_.incoming[id].size() == 1 && block.params.empty() &&
           block.code.size() <= kMostInstructions;
  }

  // Whether its code may as well run before that edge is chosen.
  [[nodiscard]] bool can_hoist(BlockId id) const {
    const ir::InstList& code = body_.blocks[id].code;
    return std::all_of(code.begin(), code.end(), [&](Value inst) {
      const ir::Effects effects = effects_of(context_.module, body_, inst);
      return !ir::info(body_[inst].op).is_slow && !effects.must_run() && !effects.allocates;
    });
  }

  // Empties the block, and returns how it ended. Its code comes to run where the source says that it does
  // not, so it loses its positions.
  ir::Ending hoist(BlockId id, BlockId into) {
    for (const Value inst : body_.blocks[id].code) edit_.merge_position(inst, ir::Position::None);
    edit_.move_code(id, 0, into);
    return edit_.take_ending(id);
  }

  bool make_selects(BlockId id) {
    const ir::Block& block = body_.blocks[id];
    std::array<BlockId, 2> arms{kNone, kNone};
    std::array<const ir::Edge*, 2> edges{block.edges.data(), &block.edges[1]};
    for (std::size_t side = 0; side < 2; ++side) {
      if (edges[0]->to == edges[1]->to || !is_arm(edges[side]->to, ir::Exit::Goto)) continue;
      arms[side] = edges[side]->to;
      edges[side] = body_.blocks[arms[side]].edges.data();
    }
    const auto must_stay = [&](BlockId arm) { return arm != kNone && !can_hoist(arm); };
    if (edges[0]->to != edges[1]->to || must_stay(arms[0]) || must_stay(arms[1]) ||
        !selects_are_smaller(*edges[0], *edges[1], arms))
      return false;

    ir::Edge joined = *edges[0];
    const ir::ValueList others = edges[1]->args;
    for (const BlockId arm : arms) {
      if (arm != kNone) hoist(arm, id);
    }
    for (std::size_t i = 0; i < others.size(); ++i) {
      if (joined.args[i] == others[i]) continue;
      const ir::Inst param = body_[body_.blocks[joined.to].params[i]];
      joined.args[i] = edit_.append(id, ir::Operation::of(Op::Select), param.type,
                                    {joined.args[i], others[i], block.operands[0]});
      edit_.set_variable(joined.args[i], param.variable);
    }
    edit_.set_goto(id, std::move(joined));
    return true;
  }

  // A branch needs a scope, and sets the parameter on each side that makes a new value for it. A select needs
  // both values pushed and sets the parameter once, and every select after the first needs the condition
  // again.
  [[nodiscard]] bool selects_are_smaller(const ir::Edge& a, const ir::Edge& b,
                                         const std::array<BlockId, 2>& arms) const {
    const auto is_new = [&](Value value, BlockId arm) {
      if (arm == kNone) return body_.is_constant(value);
      const ir::InstList& code = body_.blocks[arm].code;
      return body_.is_constant(value) || std::find(code.begin(), code.end(), value) != code.end();
    };
    int saved = kScopeBytes;
    int selects = 0;
    for (std::size_t i = 0; i < a.args.size(); ++i) {
      if (a.args[i] == b.args[i]) continue;
      const bool both_new = is_new(a.args[i], arms[0]) && is_new(b.args[i], arms[1]);
      saved += (both_new ? kLocalBytes : -kLocalBytes) - 1;
      saved -= ++selects == 1 ? 0 : (selects == 2 ? 2 : 1) * kLocalBytes;
    }
    return saved >= 0;
  }

  // `block` goes to a second test on one side, and on the other to where that test may go too.
  bool join_tests(BlockId id, std::size_t side) {
    const ir::Block& block = body_.blocks[id];
    const BlockId next = block.edges[side].to;
    if (!is_arm(next, ir::Exit::If)) return false;
    const ir::Block& second = body_.blocks[next];
    const ir::Edge& common = block.edges[1 - side];
    const std::size_t second_side = same_jump(second.edges[1], common) ? 0 : 1;
    if (!same_jump(second.edges[1 - second_side], common) || !can_hoist(next)) return false;

    // An argument that is made early would need a local beside its parameter's.
    const ir::ValueList& args = second.edges[second_side].args;
    if (std::find_first_of(second.code.begin(), second.code.end(), args.begin(), args.end()) !=
        second.code.end())
      return false;

    // Either both conditions lead to the common target when true, or both are 0 or 1 and lead away from it.
    Value a = block.operands[0];
    Value b = second.operands[0];
    if (side != second_side) {
      if (!is_negatable(b, second)) return false;
      if (side == 0 && !is_boolean(a)) return false;
      edit_.set_operation(b, ir::Operation::of(ir::info(body_[b].op).negated));
    } else if (side == 0 && !(is_boolean(a) && is_boolean(b))) {
      return false;
    }
    edit_.merge_ending_position(id, second.position);
    ir::Ending joined = edit_.take_ending(id);
    join_edges(joined, side, hoist(next, id), second_side);
    joined.operands[0] =
        edit_.append(id, ir::Operation::of(side == 0 ? Op::I32And : Op::I32Or), Type::I32, {a, b});
    edit_.set_ending(id, std::move(joined));
    return true;
  }

  // Puts an edge of the second test in the place of the edge that led to it, and shares out that edge's
  // weight.
  static void join_edges(ir::Ending& first, std::size_t side, ir::Ending second, std::size_t second_side) {
    const float total = second.edges[0].weight + second.edges[1].weight;
    if (total > 0 && second.edges[0].weight != second.edges[1].weight) {
      // Shares of at most 1 cannot overflow, and without a subtraction no rounding goes below 0.
      for (ir::Edge& edge : second.edges) edge.weight = edge.weight / total * first.edges[side].weight;
      first.edges[1 - side].weight += second.edges[1 - second_side].weight;
    } else {
      second.edges[second_side].weight = first.edges[side].weight;
    }
    first.edges[side] = std::move(second.edges[second_side]);
  }

  [[nodiscard]] bool is_boolean(Value value) const {
    return ir::info(body_[value].op).family == ir::Family::Comparison;
  }

  // A comparison that only the branch of `block` reads.
  bool is_negatable(Value value, const ir::Block& block) {
    if (!ir::negated_comparison(body_[value].op) || block.code.empty() || block.code.back() != value)
      return false;
    if (uses_.empty()) uses_ = count_uses(body_);
    return index_of(value) < uses_.size() && uses_[value] == 1;
  }

  const FunctionContext& context_;
  const ir::Body& body_;
  Editor& edit_;
  const ir::Cfg& cfg_;  // as it was at the start: no block gains predecessors
  ValueMap<std::uint32_t> uses_;
};

}  // namespace

bool flatten_branches(const FunctionContext& context) { return Flattener(context).run(); }

}  // namespace reloop::passes
