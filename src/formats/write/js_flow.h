// A plan as a graph again: with the engine's copies and dispatchers in it, and so reducible, and with
// JavaScript in its nodes. JavaScript has other control structures than WebAssembly, so its nodes are placed
// anew.
#pragma once

#include "formats/write/js_text.h"
#include "graph/loops.h"

namespace reloop::formats {

using JsNodeId = std::uint32_t;

struct JsNode {
  enum class Kind : std::uint8_t {
    Goto,
    If,      // successors: then, else
    Switch,  // successors: the cases, then the default
    Leave,   // by a `return` or a `throw`
    Try,     // successors: the first node of its region, and that of its `catch`
  };

  Kind kind = Kind::Goto;
  bool declares_names = false;  // with `let`, `const` or `class`
  bool needs_braces = false;    // A copy of it declares the same names.
  bool is_in_catch = false;     // It reads the exception, and so cannot move out of the `catch`.
  std::uint32_t cover = kNone;  // in JsFlow::covers, until add_tries
  JsNodeId region = kNone;      // from then on, the Try whose `try` holds it
  std::vector<JsSnippet> lines;
  std::vector<JsNodeId> successors;
  JsCondition condition;           // of an If
  JsSnippet operand;               // a Switch's value, or a Leave's statement
  std::vector<std::string> cases;  // of a Switch, as in JsSwitch
};

struct JsHandler {
  JsClause clause;
  JsNodeId to;
};

struct JsFlow {
  // Stands for the end of the function, where a `return` without a value leads. It is no part of the graph.
  static constexpr JsNodeId kEnd = 0;

  std::vector<JsNode> nodes{1};
  std::vector<std::vector<JsHandler>> covers;  // Nodes with the same handlers share one.
  JsNodeId entry = kEnd;

  // Invalidates references to nodes.
  JsNodeId add(JsNode node = {}) {
    nodes.push_back(std::move(node));
    return size_of(nodes) - 1;
  }
};

// A snapshot of the flow's shape. Handlers count as edges, and the edges of a Switch to one node as one.
struct JsShape {
  explicit JsShape(const JsFlow& flow);

  [[nodiscard]] bool is_header(JsNodeId node) const { return loops.heads_natural_loop(node); }

  graph::Digraph graph;
  graph::Order order;
  graph::Dominators dominators;
  graph::LoopForest loops;
  graph::Predecessors forward;  // the sources of the edges into each node that do not go back
};

// Throws the Failures of `text`.
JsFlow read_flow(const JsText& text, const Outline& outline, const Graph& graph, const Plan& plan);

// Joins tests with a common target and no code between them, by `&&` and `||`.
void join_tests(JsFlow& flow);

// Bounds the nesting of any graph. It becomes a loop around a `switch` on `variable`, whose cases are small
// pieces of it.
void cut_into_pieces(JsFlow& flow, const std::string& variable);

// Gives each region of neighbours with the same handlers a Try, whose `catch` calls the exception `variable`.
void add_tries(JsFlow& flow, const std::string& variable);

}  // namespace reloop::formats
