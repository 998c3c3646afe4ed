// In JavaScript a condition or a result may throw, and no code can opt out of a `try` around it. So each
// `try` holds a *region*: nodes with the same handlers, of which only the first is entered from outside. No
// `try` holds another.
#include "formats/write/js_flow.h"

namespace reloop::formats {
namespace {

class JsTryAdder {
 public:
  JsTryAdder(JsFlow& flow, const std::string& variable)
      : flow_(flow),
        variable_(variable),
        shape_(flow),
        is_mixed_(shape_.loops.size()),
        is_caught_at_(flow.nodes.size()) {}

  void run() {
    survey_edges();
    for (const JsNodeId node : shape_.order.nodes()) choose_region(node);
    for (const JsNodeId node : shape_.order.nodes()) {
      for (JsNodeId& to : flow_.nodes[node].successors) {
        const bool stays_in_try =
            to != JsFlow::kEnd && shape_.order.retreats(node, to) && !heads_mixed_loop(to);
        if (!stays_in_try) to = entrance(to);
      }
    }
    flow_.entry = entrance(flow_.entry);
    for (const JsNodeId node : shape_.order.nodes()) {
      const JsNodeId region = entrance(node);
      if (region == node) continue;
      const JsNodeId first = add_catch(flow_.covers[flow_.nodes[node].cover]);
      flow_.nodes[region].successors[1] = first;
    }
    for (JsNode& node : flow_.nodes) node.cover = kNone;
  }

 private:
  // A loop is *mixed* if no `try` can hold it whole: its nodes differ in their handlers, or a handler leads
  // into it.
  void survey_edges() {
    const graph::LoopForest& loops = shape_.loops;
    const auto mix = [&](JsNodeId from, JsNodeId to) {
      if (to != JsFlow::kEnd)
        is_mixed_[loops.tree().common_ancestor(loops.loop_of(from), loops.loop_of(to))] = true;
    };
    for (const JsNodeId from : shape_.order.nodes()) {
      const JsNode& node = flow_.nodes[from];
      for (const JsNodeId to : node.successors) {
        if (flow_.nodes[to].cover != node.cover) mix(from, to);
      }
      if (node.cover == kNone) continue;
      for (const JsHandler& handler : flow_.covers[node.cover]) {
        mix(from, handler.to);
        is_caught_at_[handler.to] = true;
      }
    }
    for (graph::LoopId loop = 1; loop < loops.size(); ++loop) {
      if (is_mixed_[loop]) is_mixed_[loops.parent(loop)] = true;
    }
  }

  [[nodiscard]] bool heads_mixed_loop(JsNodeId node) const {
    return shape_.is_header(node) && is_mixed_[shape_.loops.loop_of(node)];
  }

  void choose_region(JsNodeId node) {
    const std::uint32_t cover = flow_.nodes[node].cover;
    if (cover == kNone) return;
    const std::span<const JsNodeId> sources = shape_.forward[node];
    const auto agrees = [&](JsNodeId source) {
      return flow_.nodes[source].cover == cover &&
             flow_.nodes[source].region == flow_.nodes[sources[0]].region;
    };
    const bool joins = !sources.empty() && !is_caught_at_[node] && !heads_mixed_loop(node) &&
                       std::all_of(sources.begin(), sources.end(), agrees);
    const JsNodeId region = joins ? flow_.nodes[sources[0]].region
                                  : flow_.add({.kind = JsNode::Kind::Try, .successors = {node, kNone}});
    flow_.nodes[node].region = region;
  }

  // The Try that stands before a node, or else the node itself.
  [[nodiscard]] JsNodeId entrance(JsNodeId node) const {
    const JsNodeId region = flow_.nodes[node].region;
    return region != kNone && flow_.nodes[region].successors[0] == node ? region : node;
  }

  // Makes the nodes of a `catch`, from the last to the first, which it returns.
  JsNodeId add_catch(const std::vector<JsHandler>& handlers) {
    const std::string rethrow = "throw " + variable_ + ";";
    JsNodeId first = flow_.add({.kind = JsNode::Kind::Leave, .is_in_catch = true, .operand = {rethrow}});
    for (auto handler = handlers.rbegin(); handler != handlers.rend(); ++handler) {
      const JsClause& clause = handler->clause;
      JsNodeId taken = entrance(handler->to);
      if (!clause.assignment.empty())
        taken = flow_.add({.is_in_catch = true, .lines = {{clause.assignment}}, .successors = {taken}});
      first = clause.test.empty() ? taken
                                  : flow_.add({.kind = JsNode::Kind::If,
                                               .is_in_catch = true,
                                               .successors = {taken, first},
                                               .condition = {{clause.test}, JsBinding::Operation}});
    }
    const auto matches_traps = [](const JsHandler& handler) { return handler.clause.matches_traps; };
    if (std::none_of(handlers.begin(), handlers.end(), matches_traps)) return first;
    const std::string guard = "if (" + variable_ + "?." + std::string(kJsTrapProperty) + ") " + rethrow;
    return flow_.add({.is_in_catch = true, .lines = {{guard}}, .successors = {first}});
  }

  JsFlow& flow_;
  const std::string& variable_;
  const JsShape shape_;
  std::vector<bool> is_mixed_;      // by loop
  std::vector<bool> is_caught_at_;  // by node
};

}  // namespace

void add_tries(JsFlow& flow, const std::string& variable) {
  if (!flow.covers.empty()) JsTryAdder(flow, variable).run();
}

}  // namespace reloop::formats
