#include "dataflow/analyses.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "support/failure.h"

namespace reloop::dataflow {
namespace {

using ir::Op;
using ir::Value;

// `describe(block, gen, kill)` fills in one block's sets.
template <class Fact, class Describe>
Analysis<Fact> analyze(const ir::Body& body, std::uint32_t max_bytes, std::vector<Fact> facts,
                       Direction direction, Meet meet, const Describe& describe) {
  // A block has four sets, each with a bit for each fact.
  if (std::uint64_t{facts.size()} * body.blocks.size() / 2 > max_bytes) {
    fail("too large to list: " + std::to_string(facts.size()) + " facts for each of " +
         std::to_string(body.blocks.size()) + " blocks would pass the limit of " + std::to_string(max_bytes) +
         " bytes; raise it with --max-listing-bytes");
  }
  Analysis<Fact> analysis{std::move(facts), {direction, meet}};
  Graph graph;
  for (BlockId id = 0; id < body.blocks.size(); ++id) {
    graph.add_block({});
    for (const ir::Edge& edge : body.blocks[id].edges) graph.add_edge({id, edge.to});
    describe(id, analysis.problem.gen.emplace_back(), analysis.problem.kill.emplace_back());
  }
  Result<Solution<BitSet>> solution = solve(graph, analysis.problem);
  if (!solution) throw Failure(solution.error());
  analysis.solution = std::move(*solution);
  return analysis;
}

// Numbers the distinct expressions of a body, and knows what changes each.
class Expressions {
 public:
  explicit Expressions(const ir::Body& body)
      : number(body.value_count(), kNone), body_(body), by_variable_(body.variables.size()) {
    // A value that was read from a variable stands for it only until the next assignment.
    std::vector<std::uint32_t> assignments(body.variables.size());
    ir::ValueMap<std::uint32_t> read_after(body.value_count());
    const auto is_simple = [&](Value operand) {
      return body.is_constant(operand) ||
             (body[operand].op == Op::LocalGet && read_after[operand] == assignments[body[operand].local()]);
    };
    for (const ir::Block& block : body.blocks) {
      for (const Value inst : block.code) {
        const ir::OpInfo& op = ir::info(body[inst].op);
        if (body[inst].op == Op::LocalSet) ++assignments[body[inst].local()];
        if (body[inst].op == Op::LocalGet) read_after[inst] = assignments[body[inst].local()];
        if (op.is_structural || !op.effects.writes.empty() || body[inst].type == ir::Type::Void) continue;
        if (std::all_of(body.operands(inst).begin(), body.operands(inst).end(), is_simple)) add(inst);
      }
    }
  }

  // Calls `visit` with the number of each expression whose value `inst` may change.
  template <class Visit>
  void for_each_changed_by(Value inst, const Visit& visit) const {
    const ir::Inst& write = body_[inst];
    if (write.op == Op::LocalSet)
      std::for_each(by_variable_[write.local()].begin(), by_variable_[write.local()].end(), visit);
    const ir::States changed = ir::info(write.op).effects.writes;
    for (std::size_t i = 0; !changed.empty() && i < reads_.size(); ++i) {
      const ir::Inst& read = body_[firsts[reads_[i]]];
      if (ir::info(read.op).effects.reads.meets(changed) &&
          (write.op != Op::GlobalSet || write.global() == read.global()))
        visit(reads_[i]);
    }
  }

  ir::ValueMap<std::uint32_t> number;  // kNone for what is no expression
  std::vector<Value> firsts;

 private:
  void add(Value inst) {
    const ir::Inst& operation = body_[inst];
    std::vector<std::uint64_t> key{operation.key().opcode_and_lane, operation.key().low,
                                   operation.key().high};
    for (const Value operand : body_.operands(inst))
      key.push_back(body_.is_constant(operand) ? ~index_of(operand) : body_[operand].local());
    const auto [entry, is_new] = numbers_.emplace(std::move(key), size_of(firsts));
    number[inst] = entry->second;
    if (!is_new) return;
    firsts.push_back(inst);
    if (!ir::info(operation.op).effects.reads.empty()) reads_.push_back(entry->second);
    for (const Value operand : body_.operands(inst)) {
      if (!body_.is_constant(operand)) by_variable_[body_[operand].local()].push_back(entry->second);
    }
  }

  const ir::Body& body_;
  std::map<std::vector<std::uint64_t>, std::uint32_t> numbers_;
  std::vector<std::vector<std::uint32_t>> by_variable_;
  std::vector<std::uint32_t> reads_;  // the expressions that read memory, a global or a table
};

}  // namespace

Analysis<std::uint32_t> find_live_variables(const ir::Body& body, std::uint32_t max_bytes) {
  std::vector<std::uint32_t> variables(body.variables.size());
  std::iota(variables.begin(), variables.end(), 0);
  return analyze(body, max_bytes, std::move(variables), Direction::Backward, Meet::Union,
                 [&](BlockId id, BitSet& gen, BitSet& kill) {
                   for (const Value inst : body.blocks[id].code) {
                     if (body[inst].op == Op::LocalGet && !kill.contains(body[inst].local()))
                       gen.insert(body[inst].local());
                     if (body[inst].op == Op::LocalSet) kill.insert(body[inst].local());
                   }
                 });
}

Analysis<Definition> find_reaching_definitions(const ir::Body& body, std::uint32_t max_bytes) {
  std::vector<Definition> definitions;
  std::vector<std::vector<std::uint32_t>> of_variable(body.variables.size());
  for (BlockId id = 0; id < body.blocks.size(); ++id) {
    for (const Value inst : body.blocks[id].code) {
      if (body[inst].op != Op::LocalSet) continue;
      std::vector<std::uint32_t>& known = of_variable[body[inst].local()];
      if (!known.empty() && definitions[known.back()].block == id) continue;
      known.push_back(size_of(definitions));
      definitions.push_back({body[inst].local(), id});
    }
  }
  std::uint32_t next = 0;
  return analyze(body, max_bytes, definitions, Direction::Forward, Meet::Union,
                 [&](BlockId id, BitSet& gen, BitSet& kill) {
                   for (; next < definitions.size() && definitions[next].block == id; ++next) {
                     for (const std::uint32_t other : of_variable[definitions[next].variable])
                       (other == next ? gen : kill).insert(other);
                   }
                 });
}

Analysis<Value> find_available_expressions(const ir::Body& body, std::uint32_t max_bytes) {
  const Expressions expressions(body);
  return analyze(body, max_bytes, expressions.firsts, Direction::Forward, Meet::Intersection,
                 [&](BlockId id, BitSet& gen, BitSet& kill) {
                   for (const Value inst : body.blocks[id].code) {
                     if (const std::uint32_t number = expressions.number[inst]; number != kNone)
                       gen.insert(number), kill.erase(number);
                     expressions.for_each_changed_by(
                         inst, [&](std::uint32_t number) { gen.erase(number), kill.insert(number); });
                   }
                 });
}

}  // namespace reloop::dataflow
