// What the page draws of a function: its blocks, its graph before and after the engine's rewrites, its
// shapes, and the events of the classic algorithm.
#include <array>

#include "browser/page.h"
#include "formats/read/position.h"
#include "formats/write/structured.h"
#include "graph/loops.h"

namespace reloop::browser {
namespace {

using formats::JsonList;
using formats::Outline;
using structure::Explanation;

// Graphviz needs seconds past these, and nobody can read what it gives.
constexpr std::size_t kMaxDrawnBlocks = 400;
constexpr std::size_t kMaxDrawnEdges = 2'000;

// Indexed by ShapeKind and by EventKind.
constexpr std::array kShapeNames = {"simple", "loop", "multiple", "group"};
constexpr std::array kEventNames = {"find-live",  "split-dead-end", "split-loop", "dispatch", "own",
                                    "invalidate", "simple",         "loop",       "multiple"};

std::string id_or_null(std::uint32_t id) { return id == kNone ? "null" : std::to_string(id); }

std::string ids_json(std::span<const std::uint32_t> ids) {
  JsonList list;
  for (const std::uint32_t id : ids) list.add(std::to_string(id));
  return list.array();
}

std::string texts_json(formats::Json texts) {
  JsonList list;
  for (const formats::Json text : texts.items()) list.add(formats::json_string(formats::item_text(text)));
  return list.array();
}

std::string blocks_json(const Outline& outline) {
  JsonList list;
  for (BlockId id = 0; id < outline.blocks.size(); ++id) {
    const Outline::Block& block = outline.blocks[id];
    JsonList edges;
    for (std::uint32_t i = 0; i < outline.edges_of(block).size(); ++i)
      edges.add(formats::json_string(formats::edge_title(outline, block, i)));
    for (const Outline::Handler& handler : outline.handlers_of(block))
      edges.add(formats::json_string(formats::handler_title(handler)));
    JsonList object;
    object.add_number("handlers", outline.handlers_of(block).size());
    object.add_string("id", outline.id(id)).add("params", texts_json(block.params));
    object.add("code", texts_json(block.code)).add_string("exit", formats::exit_text(block));
    list.add(object.add("edges", edges.array()).object());
  }
  return list.array();
}

std::string graph_json(std::span<const structure::ShownNode> nodes, graph::Node entry) {
  graph::Digraph digraph;
  for (const structure::ShownNode& node : nodes) {
    digraph.add_node();
    for (const graph::Node to : node.successors) digraph.add_edge(to);
  }
  graph::Order order;
  graph::Dominators dominators;
  graph::LoopForest forest;
  order.compute(digraph, entry);
  dominators.compute(digraph, order);
  forest.compute(digraph, order, dominators);

  JsonList listed;
  for (graph::Node node = 0; node < nodes.size(); ++node) {
    const bool is_live = order.reaches(node);
    JsonList object;
    object.add("block", id_or_null(nodes[node].block)).add("successors", ids_json(nodes[node].successors));
    object.add("rank", id_or_null(is_live ? order.position(node) : kNone));
    object.add("dominator", id_or_null(is_live ? dominators.immediate(node) : kNone));
    listed.add(object.add_number("loop", is_live ? forest.loop_of(node) : graph::LoopForest::kRoot).object());
  }
  JsonList loops;
  for (graph::LoopId loop = 0; loop < forest.size(); ++loop) {
    JsonList object;
    object.add_number("parent", loop == graph::LoopForest::kRoot ? loop : forest.parent(loop));
    loops.add(object.add("headers", ids_json(forest.headers(loop))).object());
  }
  return JsonList()
      .add_number("entry", entry)
      .add("nodes", listed.array())
      .add("loops", loops.array())
      .object();
}

// To the page a handler is one more successor.
void add_handlers_to_successors(std::vector<structure::ShownNode>& nodes) {
  for (structure::ShownNode& node : nodes) {
    for (const structure::ShownHandler& handler : node.handlers) node.successors.push_back(handler.to);
  }
}

std::vector<structure::ShownNode> nodes_of(const Graph& graph) {
  std::vector<structure::ShownNode> nodes(graph.blocks().size());
  for (BlockId block = 0; block < nodes.size(); ++block) nodes[block].block = block;
  for (const Graph::Edge& edge : graph.edges()) nodes[edge.from].successors.push_back(edge.to);
  for (const Graph::Handler& handler : graph.handlers()) nodes[handler.from].successors.push_back(handler.to);
  return nodes;
}

std::string shapes_json(const Explanation& explanation) {
  JsonList list;
  for (const structure::Shape& shape : explanation.shapes) {
    JsonList object;
    object.add_string("kind", kShapeNames[index_of(shape.kind)]).add_number("depth", shape.depth);
    list.add(object.add("node", id_or_null(shape.node)).object());
  }
  return list.array();
}

std::string classic_json(const Explanation& explanation) {
  JsonList events;
  for (const structure::Event& event : explanation.events) {
    JsonList object;
    object.add_string("kind", kEventNames[index_of(event.kind)]).add("node", id_or_null(event.node));
    events.add(
        object.add("nodes", ids_json(event.nodes)).add_number("shapes_made", event.shapes_made).object());
  }
  return JsonList().add("shapes", shapes_json(explanation)).add("events", events.array()).object();
}

// Empty if it can be drawn.
std::string excess(std::size_t blocks, std::size_t edges, const char* when) {
  if (blocks <= kMaxDrawnBlocks && edges <= kMaxDrawnEdges) return {};
  return "it has " + std::to_string(blocks) + " blocks and " + std::to_string(edges) + " edges" + when +
         ", and the page draws up to " + std::to_string(kMaxDrawnBlocks) + " and " +
         std::to_string(kMaxDrawnEdges);
}

}  // namespace

void add_picture(const Outline& outline, const Graph& graph, const EngineOptions& options, const View& view,
                 JsonList& shown) {
  std::string reason = excess(graph.blocks().size(), graph.edges().size() + graph.handlers().size(), "");
  Explanation chosen;
  if (reason.empty()) {
    chosen = structure::explain(graph, options);
    add_handlers_to_successors(chosen.nodes);
    std::size_t edges = 0;
    for (const structure::ShownNode& node : chosen.nodes) edges += node.successors.size();
    reason = excess(chosen.nodes.size(), edges, " with its copies and dispatchers");
  }
  if (!reason.empty()) {
    shown.add_string("too_large", reason);
    return;
  }
  // The rewrites come before either algorithm, so both speak of the same nodes.
  EngineOptions classic = options;
  classic.algorithm = Algorithm::Classic;
  JsonList picture;
  picture.add("blocks", blocks_json(outline)).add("graph", graph_json(nodes_of(graph), graph.entry()));
  picture.add("rewritten", graph_json(chosen.nodes, graph.entry())).add("shapes", shapes_json(chosen));
  if (view.wants_steps) picture.add("classic", classic_json(structure::explain(graph, classic, true)));
  shown.add("picture", picture.object());
}

}  // namespace reloop::browser
