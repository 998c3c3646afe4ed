// A back end with exceptions, which emits try_table from the engine's plan:  emit_handlers > fetch.wat
#include <reloop/engine.h>

#include <iostream>
#include <string>
#include <vector>

using reloop::StepKind;
using reloop::Terminator;

// What a handler matches, and what it delivers.
struct Clause {
  std::string text;
  bool catches_all;
  std::string payload;
  std::string store;  // takes the payload off the stack
};

struct Handler {
  std::uint32_t clause;
  reloop::BlockId to;
};

struct Block {
  std::string code;
  bool may_throw;
  Terminator terminator;
  std::string value;  // leaves the condition or the result on the stack
  std::vector<reloop::BlockId> edges;
  std::vector<Handler> handlers = {};
};

struct Function {
  std::vector<Clause> clauses;
  std::vector<Block> blocks;
};

// for (;;) {
//   try { open(); return read(); }
//   catch (busy delay) { if (delay == 0) return -1; wait(delay); }
//   catch (...) { close(); throw; }
// }
Function fetch() {
  const std::vector<Handler> handlers = {{0, 2}, {1, 5}};
  return {
      {{"catch $busy", false, "i32", "local.set $delay"},
       {"catch_all_ref", true, "exnref", "local.set $error"}},
      {{"call $open", true, Terminator::Goto, "", {1}, handlers},
       {"(local.set $result (call $read))", true, Terminator::Return, "(local.get $result)", {}, handlers},
       {"", false, Terminator::If, "(local.get $delay)", {3, 4}},
       {"(call $wait (local.get $delay))", true, Terminator::Goto, "", {0}},
       {"", false, Terminator::Return, "(i32.const -1)", {}},
       {"call $close (throw_ref (local.get $error))", true, Terminator::Unreachable, "", {}}}};
}

reloop::Graph graph_of(const Function& function) {
  reloop::Graph graph;
  for (const Block& block : function.blocks) {
    const reloop::BlockId from =
        graph.add_block({.terminator = block.terminator, .may_throw = block.may_throw});
    for (const reloop::BlockId to : block.edges) graph.add_edge({.from = from, .to = to});
    for (const Handler& handler : block.handlers) {
      graph.add_handler({.from = from,
                         .to = handler.to,
                         .clause = handler.clause,
                         .catches_all = function.clauses[handler.clause].catches_all,
                         .has_payload = true});
    }
  }
  return graph;
}

void emit(const reloop::Plan& plan, const reloop::Graph& graph, const Function& function) {
  for (const reloop::Step& step : plan.steps) {
    const auto value = [&] { return function.blocks[step.id].value + (step.negate ? " i32.eqz" : ""); };
    const auto landed = [&] { return function.clauses[graph.handlers()[step.id].clause]; };
    switch (step.kind) {
      case StepKind::Try:
        std::cout << "try_table";
        for (std::size_t i = 0; i < plan.depths(step).size(); ++i) {
          const Clause& clause = function.clauses[function.blocks[step.id].handlers[i].clause];
          std::cout << " (" << clause.text << ' ' << plan.depths(step)[i] << ')';
        }
        break;
      case StepKind::Landing: std::cout << "block (result " << landed().payload << ')'; break;
      case StepKind::HandlerCode: std::cout << landed().store; break;
      // The rest is as in emit_plan.cpp, which also has the steps for switches and for the label.
      case StepKind::Block: std::cout << "block"; break;
      case StepKind::Loop: std::cout << "loop"; break;
      case StepKind::If: std::cout << value() << " if"; break;
      case StepKind::Else: std::cout << "else"; break;
      case StepKind::End: std::cout << "end"; break;
      case StepKind::Br: std::cout << "br " << step.depth; break;
      case StepKind::BrIf: std::cout << value() << " br_if " << step.depth; break;
      case StepKind::Code: std::cout << function.blocks[step.id].code; break;
      case StepKind::Return: std::cout << value() << (step.implicit ? "" : " return"); break;
      case StepKind::Unreachable: std::cout << "unreachable"; break;
      default: break;
    }
    std::cout << '\n';
  }
}

int main() {
  const Function function = fetch();
  const reloop::Graph graph = graph_of(function);
  reloop::Plan plan;
  if (const auto error = reloop::Engine().structure(graph, plan)) {
    std::cerr << "error: " << error->message() << '\n';
    return 1;
  }

  std::cout << R"((module
(import "host" "busy" (tag $busy (param i32)))
(import "host" "open" (func $open))
(import "host" "read" (func $read (result i32)))
(import "host" "wait" (func $wait (param i32)))
(import "host" "close" (func $close))
(func (export "fetch") (result i32) (local $result i32) (local $delay i32) (local $error exnref)
)";
  emit(plan, graph, function);
  std::cout << "))\n";
}
