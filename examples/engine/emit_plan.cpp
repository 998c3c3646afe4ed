// A back end that keeps its own IR, and emits the text format from the engine's plan:
// emit_plan > collatz.wat
#include <reloop/engine.h>

#include <iostream>
#include <string>
#include <vector>

using reloop::StepKind;
using reloop::Terminator;

struct Edge {
  reloop::BlockId to;
  std::string code = {};
};

struct Block {
  std::string code;
  Terminator terminator;
  std::string value;  // leaves the condition, the index of the edge or the result on the stack
  std::vector<Edge> edges;
};

// Counts the steps that take $n to 1 in the Collatz sequence.
std::vector<Block> collatz() {
  const std::string count = "(local.set $steps (i32.add (local.get $steps) (i32.const 1)))";
  const std::string halve = "(local.set $n (i32.shr_u (local.get $n) (i32.const 1)))";
  const std::string triple = "(local.set $n (i32.add (i32.mul (local.get $n) (i32.const 3)) (i32.const 1)))";
  return {
      {"", Terminator::If, "(i32.gt_u (local.get $n) (i32.const 1))", {{1}, {2}}},
      {count, Terminator::Switch, "(i32.and (local.get $n) (i32.const 1))", {{0, halve}, {0, triple}}},
      {"", Terminator::Return, "(local.get $steps)", {}},
  };
}

void emit(const reloop::Plan& plan, const std::vector<Block>& blocks, const std::vector<const Edge*>& edges) {
  for (const reloop::Step& step : plan.steps) {
    const auto value = [&] { return blocks[step.id].value + (step.negate ? " i32.eqz" : ""); };
    const auto label = [&](const std::string& op) {
      return "(" + op + " (local.get $label) (i32.const " + std::to_string(step.id) + "))";
    };
    const auto table = [&] {
      std::string text = " br_table";
      for (const std::uint32_t depth : plan.depths(step)) text += " " + std::to_string(depth);
      return text;
    };
    switch (step.kind) {
      case StepKind::Block: std::cout << "block"; break;
      case StepKind::Loop: std::cout << "loop"; break;
      case StepKind::If: std::cout << value() << " if"; break;
      case StepKind::Else: std::cout << "else"; break;
      case StepKind::End: std::cout << "end"; break;
      case StepKind::Br: std::cout << "br " << step.depth; break;
      case StepKind::BrIf: std::cout << value() << " br_if " << step.depth; break;
      case StepKind::BrTable: std::cout << value() << table(); break;
      case StepKind::Code: std::cout << blocks[step.id].code; break;
      case StepKind::EdgeCode: std::cout << edges[step.id]->code; break;
      case StepKind::Return: std::cout << value() << (step.implicit ? "" : " return"); break;
      case StepKind::Unreachable: std::cout << "unreachable"; break;
      // Only a loop with several entries needs the rest.
      case StepKind::SetLabel: std::cout << "(local.set $label (i32.const " << step.id << "))"; break;
      case StepKind::IfLabel: std::cout << label(step.negate ? "i32.lt_u" : "i32.ge_u") << " if"; break;
      case StepKind::BrIfLabel:
        std::cout << label(step.negate ? "i32.lt_u" : "i32.ge_u") << " br_if " << step.depth;
        break;
      case StepKind::BrTableLabel: std::cout << label("i32.sub") << table(); break;
      default: break;  // other kinds of step come only with features that this graph does not use
    }
    std::cout << '\n';
  }
}

int main() {
  const std::vector<Block> blocks = collatz();

  reloop::Graph graph;
  std::vector<const Edge*> edges;  // by the engine's numbers
  for (const Block& block : blocks) {
    const reloop::BlockId from = graph.add_block({.terminator = block.terminator});
    for (const Edge& edge : block.edges) {
      graph.add_edge({.from = from, .to = edge.to, .has_code = !edge.code.empty()});
      edges.push_back(&edge);
    }
  }

  // With more functions, keep the engine, the graph and the plan: each reuses its memory.
  reloop::Engine engine;
  reloop::Plan plan;
  if (const auto error = engine.structure(graph, plan)) {
    std::cerr << "error: " << error->message() << '\n';
    return 1;
  }

  std::cout << "(module (func (export \"collatz\") (param $n i32) (result i32) (local $steps i32)\n";
  if (plan.dispatchers != 0) std::cout << "(local $label i32)\n";
  emit(plan, blocks, edges);
  std::cout << "))\n";
}
