#include "formats/write/javascript.h"

#include "formats/json_text.h"
#include "formats/write/js_printer.h"
#include "formats/write/js_tokens.h"

namespace reloop::formats {
namespace {

// On its default stack Node 26 parses about 2,000 levels. A function is parsed again when it is first called,
// with whatever stack is left then.
constexpr std::uint32_t kDeepestJs = 500;

std::string function_head(const JsFunction& function, const JsText& text) {
  std::string name(function.label);
  std::string head;
  if (!is_js_identifier(name)) {
    head = "// " + json_string(name) + "\n";
    name = "$" + std::to_string(function.position) + "_";
    for (const char c : function.label) name += is_js_identifier(std::string{'_', c}) ? c : '_';
  }
  if (function.is_async) head += "async ";
  head += (function.is_generator ? "function* " : "function ") + name + "(" + text.parameters() + ") {\n";
  for (const std::string& statement : text.prologue()) head += "  " + statement + "\n";
  return head;
}

}  // namespace

void cover_arguments(const FunctionSource& source, const Outline& outline, Graph& graph) {
  if (outline.handlers.empty()) return;
  const Graph plain = std::exchange(graph, {});
  graph.set_entry(plain.entry());
  for (const Graph::Block& block : plain.blocks()) graph.add_block(block);
  for (const Graph::Handler& handler : plain.handlers()) graph.add_handler(handler);
  std::vector<Graph::Edge> onward;
  for (Graph::Edge edge : plain.edges()) {
    const Outline::Block& from = outline.blocks[edge.from];
    if (edge.has_code && from.end_handler > from.first_handler) {
      const BlockId added = graph.add_block({Terminator::Goto});
      for (HandlerId id = from.first_handler; id < from.end_handler; ++id) {
        Graph::Handler handler = plain.handlers()[id];
        handler.from = added;
        graph.add_handler(handler);
      }
      onward.push_back({added, std::exchange(edge.to, added)});
      edge.has_code = false;
    }
    graph.add_edge(edge);
    if (graph.handlers().size() > outline.limits().max_edges) {
      source.blocks.fail(
          "with an edge from each list of arguments to each of its handlers, the function has more than the "
          "limit of " +
          std::to_string(outline.limits().max_edges) + " edges; raise it with --max-edges");
    }
  }
  for (const Graph::Edge& edge : onward) graph.add_edge(edge);
}

JsOutput write_js(const JsFunction& function, const JsText& text, const Outline& outline, const Graph& graph,
                  const Plan& plan) {
  const JsPrintOptions options{text.exception_variable(), function.shows_block_ids ? &outline : nullptr,
                               function.wants_marks};
  std::string head = function_head(function, text);
  if (plan.dispatchers != 0) head += "  var " + std::string(kJsLabelVariable) + " = 0;\n";
  JsOutput output;
  const auto write = [&](bool in_pieces) {
    JsFlow flow = read_flow(text, outline, graph, plan);
    join_tests(flow);
    if (in_pieces) cut_into_pieces(flow, text.spare_name("$piece"));
    add_tries(flow, options.exception);
    JsTree tree = build_tree(flow);
    choose_jumps(tree, flow);
    tidy(tree);
    output = {head};
    return print_tree(tree, options, output);
  };
  if (write(false) > kDeepestJs) write(true);
  output.text += "}\n";
  return output;
}

}  // namespace reloop::formats
