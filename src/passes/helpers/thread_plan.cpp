// First each branch on a parameter marks the blocks between the two, and those through which that parameter
// gets its value from other parameters. Then each edge that brings a constant to a marked block asks for a
// copy of it, which asks for copies of its marked successors. Copies are shared by constant, and have a
// budget.
#include "passes/helpers/thread_plan.h"

#include <array>
#include <map>

#include "passes/helpers/arithmetic.h"
#include "passes/helpers/cost.h"
#include "passes/helpers/queries.h"

namespace reloop::passes {
namespace {

// A value as a chain of pure instructions, outermost first, each with one operand that is not a constant.
struct Derivation {
  std::array<Value, 6> steps{};
  std::size_t length = 0;
  Value root;

  Derivation(const ir::Body& body, Value value) : root(value) {
    while (length < steps.size()) {
      const ir::OpInfo& op = ir::info(body[root].op);
      if (!op.has_signature || !op.effects.is_pure() || op.arity == 0 || op.arity > 2) return;
      const auto operands = body.operands(root);
      if (op.arity == 2 && !body.is_constant(operands[0]) && !body.is_constant(operands[1])) return;
      steps[length++] = std::exchange(root, body.is_constant(operands[0]) ? operands.back() : operands[0]);
    }
  }
};

class ThreadPlanner {
 public:
  explicit ThreadPlanner(const FunctionContext& context)
      : context_(context),
        body_(context.body),
        edit_(context.edit),
        cfg_(context.analyses.cfg()),
        homes_(find_defining_blocks(body_)),
        marks_(body_.blocks.size()),
        attempts_(body_.blocks.size()),
        is_refused_(body_.value_count()) {}

  void mark_states() {
    for (const BlockId block : cfg_.order.nodes()) {
      const ir::Block& at = body_.blocks[block];
      if (!at.is_conditional()) continue;
      const Value state = Derivation(body_, at.operands[0]).root;
      if (body_[state].op != Op::Param || homes_[state] == 0 || is_refused_[state]) continue;
      if (marks_[homes_[state]].state == state) {
        mark_path(state, block, 0);
      } else if (!mark_new_state(state, block)) {
        is_refused_[state] = true;
      }
    }
  }

  bool unfold_selects() {
    bool any = false;
    for (BlockId block = 0; block < marks_.size(); ++block) {
      if (marks_[block].param == kNone) continue;
      for (const ir::EdgeRef edge : cfg_.incoming[block]) any |= unfold(edge, marks_[block].param);
    }
    return any;
  }

  ThreadPlan specialise() {
    if (marked_.empty()) return {};
    std::int64_t size = 0;
    for (const ir::Block& block : body_.blocks) size += kLocalBytes * (2 * std::ssize(block.code) + 2);
    budget_ = 256 + (context_.goal == Goal::Named ? 2 * size : size / 2);
    fuel_ = 20'000 + 2 * size;
    const std::vector<Fact> facts = find_facts();
    for (const BlockId block : cfg_.order.nodes()) {
      for (std::uint32_t i = 0; i < body_.blocks[block].edges.size(); ++i) {
        const ir::Edge& edge = body_.blocks[block].edges[i];
        const std::uint32_t copy = marks_[edge.to].param == kNone ? kNone : copy_for(edge, facts[block]);
        if (copy != kNone) plan_.entries.push_back({{block, i}, copy});
        for (; followed_ < plan_.blocks.size(); ++followed_) follow(followed_);
      }
    }
    return std::move(plan_);
  }

 private:
  struct Mark {
    Value state = Value::None;
    std::uint32_t param = kNone;  // the state's place, in the block that has it as a parameter
    int bytes = 0;                // of the code that a copy keeps
  };

  struct Fact {
    Value state = Value::None;
    Value constant = Value::None;
  };

  bool heads_loop(BlockId block) const {
    return cfg_.order.retreats(cfg_.incoming[block].back().from, block);
  }

  Value argument(ir::EdgeRef edge, BlockId to) const { return body_[edge].args[marks_[to].param]; }

  bool is_choice(Value value) const {
    const auto arms = body_.operands(value);
    return body_[value].op == Op::Select && (body_.is_constant(arms[0]) || body_.is_constant(arms[1]));
  }

  // A loop's parameter is a state only if a constant comes round the loop, and it is not counted up.
  // Threading only its first value would peel the loop, and could give it a second entry. So would threading
  // a flag that is also computed in the loop, whose test has to stay.
  bool mark_new_state(Value state, BlockId branch) {
    const std::size_t first = marked_.size();
    const BlockId home = homes_[state];
    const bool is_in_loop = heads_loop(home);
    const graph::LoopId loop =
        is_in_loop ? context_.analyses.loops().loop_of(home) : graph::LoopForest::kRoot;
    // A copy saves a whole turn through a loop's dispatcher, but elsewhere only one test.
    most_bytes_ = is_in_loop || context_.goal == Goal::Named ? 64 : 8;
    bool has_constant = false;
    bool is_counter = false;
    bool is_computed = false;
    mark_path(state, branch, 0);
    for (std::size_t i = first; i < marked_.size(); ++i) {
      const BlockId block = marked_[i];
      if (marks_[block].param == kNone) continue;
      for (const ir::EdgeRef edge : cfg_.incoming[block]) {
        const Value arg = argument(edge, block);
        const bool comes_round = is_in_loop && context_.analyses.loops().contains(loop, edge.from);
        if (body_.is_constant(arg) || is_choice(arg)) {
          has_constant |= comes_round || !is_in_loop;
        } else if (body_[arg].op != Op::Param) {
          is_counter |= Derivation(body_, arg).root == state;
          is_computed |= comes_round;
        } else if (homes_[arg] != 0 && !heads_loop(homes_[arg])) {
          mark_path(arg, edge.from, marks_[block].bytes);
        }
      }
    }
    const bool is_flag =
        is_computed && body_.blocks[branch].exit == ir::Exit::If && context_.goal != Goal::Named;
    if (has_constant && !is_counter && !is_flag) return true;
    for (std::size_t i = first; i < marked_.size(); ++i) ++attempts_[marked_[i]];
    unmark_from(first);
    return false;
  }

  // Marks the blocks from the one that defines `state` to `last`, if they are few and small.
  void mark_path(Value state, BlockId last, int bytes) {
    constexpr std::size_t kMostBlocks = 8;
    // In a row of tests of one variable, each search would otherwise walk back over all the tests before it.
    constexpr std::uint8_t kMostAttempts = 8;
    const std::size_t first = marked_.size();
    const auto add = [&](BlockId block) {
      Mark& mark = marks_[block];
      if (mark.state != Value::None) return mark.state == state;
      if (attempts_[block] == kMostAttempts) return false;
      const ir::Block& at = body_.blocks[block];
      const bool is_home = block == homes_[state];
      if (marked_.size() - first == kMostBlocks || at.code.size() > 64 || (!is_home && heads_loop(block)))
        return false;
      mark = {state, kNone, kept_bytes(at, state)};
      if (is_home) mark.param = std::find(at.params.begin(), at.params.end(), state) - at.params.begin();
      marked_.push_back(block);
      return (bytes += mark.bytes) <= most_bytes_;
    };
    bool fits = add(last);
    for (std::size_t i = first; fits && i < marked_.size(); ++i) {
      if (marked_[i] == homes_[state]) continue;
      const auto incoming = cfg_.incoming[marked_[i]];
      fits = std::all_of(incoming.begin(), incoming.end(), [&](ir::EdgeRef edge) { return add(edge.from); });
    }
    if (!fits) unmark_from(first);
  }

  void unmark_from(std::size_t first) {
    for (; marked_.size() > first; marked_.pop_back()) marks_[marked_.back()] = {};
  }

  int kept_bytes(const ir::Block& block, Value state) const {
    int bytes = 0;
    for (const Value value : block.code) {
      if (Derivation(body_, value).root != state) bytes += operation_bytes(body_[value]) + kLocalBytes;
    }
    const bool is_decided = block.operands.empty() || Derivation(body_, block.operands[0]).root == state;
    return is_decided ? bytes : bytes + kScopeBytes + static_cast<int>(block.cases.size());
  }

  bool unfold(ir::EdgeRef first, std::uint32_t param) {
    if (body_.blocks[first.from].is_handler(first.index)) return false;
    constexpr std::size_t kMostEdges = 16;
    std::vector<ir::EdgeRef> edges{first};
    for (std::size_t i = 0; i < edges.size() && edges.size() < kMostEdges; ++i) {
      const ir::Edge edge = body_[edges[i]];
      if (!is_choice(edge.args[param])) continue;
      const auto operands = body_.operands(edge.args[param]);
      const BlockId fork = edit_.add_block(body_.blocks[first.from].name);
      edit_.set_ending(fork, ir::Ending::branch(operands[2], edge, edge));
      for (std::uint32_t arm = 0; arm < 2; ++arm) {
        edit_.set_argument({fork, arm}, param, operands[arm]);
        edges.push_back({fork, arm});
      }
      edit_.set_edge(edges[i], {fork, edge.weight, {}});
    }
    return edges.size() > 1;
  }

  // Within the code for one case, the state is known even where it is passed on unchanged.
  std::vector<Fact> find_facts() {
    std::vector<Fact> facts(body_.blocks.size());
    for (const BlockId block : cfg_.order.nodes()) {
      if (block != 0 && facts[block].state == Value::None) {
        facts[block] = facts[context_.analyses.dominators().immediate(block)];
      }
      if (marks_[block].state == Value::None) continue;
      const std::vector<Value> constants = find_sole_constants(body_.blocks[block], marks_[block].state);
      for (std::size_t i = 0; i < constants.size(); ++i) {
        const BlockId to = body_.blocks[block].edges[i].to;
        if (constants[i] != Value::None && cfg_.incoming[to].size() == 1)
          facts[to] = {marks_[block].state, constants[i]};
      }
    }
    return facts;
  }

  // For each edge, the only value of the state that takes it, or None.
  std::vector<Value> find_sole_constants(const ir::Block& block, Value state) {
    std::vector<Value> constants(block.edges.size(), Value::None);
    if (!block.is_conditional()) return constants;
    const Type type = body_[state].type;
    const Derivation tested(body_, block.operands[0]);
    if (tested.root != state || tested.length > 1 || (type != Type::I32 && type != Type::I64))
      return constants;
    const Op op = tested.length == 0 ? Op::Nop : narrow(body_[tested.steps[0]].op);
    const Value last = tested.length == 0 ? state : body_.operands(tested.steps[0]).back();
    const std::uint64_t bits = last == state ? 0 : body_[last].bits();
    if (block.exit == ir::Exit::If) {
      if (op == Op::Nop || op == Op::I32Eqz || (last != state && (op == Op::I32Eq || op == Op::I32Ne))) {
        constants[op == Op::I32Eqz || op == Op::I32Eq ? 0 : 1] = edit_.constant(type, bits);
      }
    } else if (op == Op::Nop || (last != state && (op == Op::I32Sub || op == Op::I32Add))) {
      std::vector<std::uint32_t> counts(block.edges.size());
      counts.back() = 1;
      for (const ir::Case& one : block.cases) {
        const std::uint64_t value = op == Op::I32Add ? one.value - bits : one.value + bits;
        constants[one.edge] = counts[one.edge]++ == 0 ? edit_.constant(type, value) : Value::None;
      }
    }
    return constants;
  }

  // The copy of an edge's target for the constant that the edge brings; kNone if there is to be none.
  std::uint32_t copy_for(const ir::Edge& edge, Fact known) {
    const Mark& mark = marks_[edge.to];
    if (mark.state == Value::None) return kNone;
    Value constant = mark.param == kNone ? mark.state : edge.args[mark.param];
    if (constant == known.state) constant = known.constant;
    if (!body_.is_constant(constant)) return kNone;

    const auto found = copies_.find({edge.to, constant});
    if (found != copies_.end()) return found->second;
    const ir::Block& at = body_.blocks[edge.to];
    const std::int64_t work = std::ssize(at.params) + std::ssize(at.code) + 1;
    if (mark.bytes > budget_ || work > fuel_) return kNone;
    budget_ -= mark.bytes;
    fuel_ -= work;
    plan_.blocks.push_back({edge.to, mark.state, constant});
    return copies_[{edge.to, constant}] = size_of(plan_.blocks) - 1;
  }

  void follow(std::size_t index) {
    Specialised copy = plan_.blocks[index];
    const ir::Block& at = body_.blocks[copy.block];
    if (at.is_conditional()) {
      const Value tested = value_in_state(edit_, at.operands[0], copy.state, copy.constant);
      if (tested != Value::None) copy.taken = at.edge_taken(body_[tested].bits());
    }
    for (const ir::Edge& edge :
         copy.taken == kNone ? std::span<const ir::Edge>(at.edges) : std::span(&at.edges[copy.taken], 1)) {
      copy.targets.push_back(copy_for(edge, {copy.state, copy.constant}));
    }
    plan_.blocks[index] = std::move(copy);
  }

  const FunctionContext& context_;
  const ir::Body& body_;
  Editor& edit_;
  const ir::Cfg& cfg_;
  ValueMap<BlockId> homes_;
  std::vector<Mark> marks_;
  std::vector<BlockId> marked_;
  std::vector<std::uint8_t> attempts_;  // how often each block was marked for a state that was then refused
  ValueMap<bool> is_refused_;
  int most_bytes_ = 0;

  ThreadPlan plan_;
  std::map<std::pair<BlockId, Value>, std::uint32_t> copies_;
  std::size_t followed_ = 0;
  std::int64_t budget_ = 0;  // in bytes of output
  std::int64_t fuel_ = 0;    // in values, which may all fold away
};

}  // namespace

Value value_in_state(Editor& edit, Value value, Value state, Value constant) {
  const ir::Body& body = edit.body();
  const Derivation derivation(body, value);
  if (derivation.root != state) return Value::None;
  for (std::size_t i = derivation.length; i-- > 0 && constant != Value::None;) {
    std::array<Value, 2> operands{};
    std::size_t count = 0;
    for (const Value operand : body.operands(derivation.steps[i])) {
      operands[count++] = body.is_constant(operand) ? operand : constant;
    }
    constant = fold_constants(edit, derivation.steps[i], std::span(operands).first(count));
  }
  return constant;
}

ThreadPlan plan_threads(const FunctionContext& context) {
  std::optional<ThreadPlanner> planner(std::in_place, context);
  planner->mark_states();
  if (planner->unfold_selects()) {
    context.edit.finish();
    planner.emplace(context).mark_states();
  }
  return planner->specialise();
}

}  // namespace reloop::passes
