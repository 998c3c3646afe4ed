#include "formats/write/js_tree.h"

#include <map>

#include "formats/write/js_placement.h"

namespace reloop::formats {
namespace {

class JsTreeBuilder {
  using Kind = JsStatement::Kind;
  using Form = JsStatement::Form;

 public:
  explicit JsTreeBuilder(const JsFlow& flow)
      : flow_(flow), shape_(flow), places_(place_nodes(flow, shape_)), bodies_(flow.nodes.size()) {}

  // A node's body holds those of the nodes that it owns, which come later in the order.
  JsTree build() {
    const std::span<const JsNodeId> order = shape_.order.nodes();
    for (auto node = order.rbegin(); node != order.rend(); ++node) {
      if (places_[*node].kind != JsPlace::Kind::Latch) bodies_[*node] = body_of(*node);
    }
    tree_.body = std::move(bodies_[flow_.entry]);
    return std::move(tree_);
  }

 private:
  JsBody alone(JsStatement statement) { return {{tree_.add(std::move(statement))}}; }

  JsBody around(JsBody body, JsStatement statement) {
    statement.bodies.push_back(std::move(body));
    return alone(std::move(statement));
  }

  JsBody body_of(JsNodeId id) {
    const JsNode& node = flow_.nodes[id];
    JsBody body = followed_by(ending_of(id), places_[id].followers);
    if (!node.lines.empty()) body.statements.push_front(tree_.add({.kind = Kind::Lines, .node = &node}));
    if (node.needs_braces) body = around(std::move(body), {Kind::Scope});
    if (shape_.is_header(id)) body = followed_by(loop_of(id, std::move(body)), places_[id].exits);
    body.size = places_[id].size;
    return body;
  }

  JsBody followed_by(JsBody body, const std::vector<JsNodeId>& followers) {
    for (const JsNodeId follower : followers) {
      body = around(std::move(body), {.kind = Kind::Block, .place = follower});
      body.statements.splice(body.statements.end(), bodies_[follower].statements);
    }
    return body;
  }

  JsBody loop_of(JsNodeId header, JsBody body) {
    const JsNodeId latch = places_[header].latch;
    if (latch == kNone)
      return around(std::move(body), {.kind = Kind::Loop, .form = Form::Endless, .place = header});
    const JsNode& node = flow_.nodes[latch];
    if (node.kind == JsNode::Kind::Goto)
      return around(std::move(body), {Kind::Loop, Form::Endless, &node, latch});
    JsStatement loop{.kind = Kind::Loop, .form = Form::DoWhile, .place = latch, .condition = node.condition};
    const bool repeats_if_true = node.successors[0] == header;
    if (!repeats_if_true) loop.condition.negate();
    body = around(std::move(body), std::move(loop));
    body.statements.splice(body.statements.end(),
                           edge(latch, node.successors[repeats_if_true ? 1 : 0]).statements);
    return body;
  }

  [[nodiscard]] bool goes_back(JsNodeId from, JsNodeId to) const {
    return to != JsFlow::kEnd && shape_.order.retreats(from, to);
  }

  [[nodiscard]] bool is_placed(JsNodeId from, JsNodeId to, JsPlace::Kind kind) const {
    return to != JsFlow::kEnd && !goes_back(from, to) && places_[to].kind == kind;
  }

  JsBody edge(JsNodeId from, JsNodeId to) {
    if (is_placed(from, to, JsPlace::Kind::Inline)) return std::move(bodies_[to]);
    const bool continues = goes_back(from, to) || is_placed(from, to, JsPlace::Kind::Latch);
    return alone({.kind = Kind::Jump, .form = continues ? Form::Continue : Form::Break, .place = to});
  }

  JsBody ending_of(JsNodeId id) {
    const JsNode& node = flow_.nodes[id];
    switch (node.kind) {
      case JsNode::Kind::Goto: return edge(id, node.successors[0]);
      case JsNode::Kind::Leave: return alone({.kind = Kind::Leave, .node = &node});
      case JsNode::Kind::Switch: return switch_of(id);
      case JsNode::Kind::If:
      case JsNode::Kind::Try: break;
    }
    JsStatement statement{.kind = node.kind == JsNode::Kind::If ? Kind::If : Kind::Try,
                          .condition = node.condition};
    if (node.successors[0] == node.successors[1]) {
      statement.bodies.resize(2);
      JsBody body = edge(id, node.successors[0]);
      body.statements.push_front(tree_.add(std::move(statement)));
      return body;
    }
    // Before a last `throw`, the test of a clause reads best as a guard.
    const JsNode& otherwise = flow_.nodes[node.successors[1]];
    statement.keeps_order =
        node.is_in_catch && !(otherwise.is_in_catch && otherwise.kind == JsNode::Kind::Leave);
    for (const JsNodeId to : node.successors) statement.bodies.push_back(edge(id, to));
    return alone(std::move(statement));
  }

  // Cases keep the order in which they are written, but that each follows the one that falls into it.
  JsBody switch_of(JsNodeId id) {
    const JsNode& node = flow_.nodes[id];
    std::map<JsNodeId, std::vector<std::string>> labels;
    std::vector<JsNodeId> targets;
    for (std::size_t i = 0; i < node.successors.size(); ++i) {
      std::vector<std::string>& own = labels[node.successors[i]];
      if (own.empty()) targets.push_back(node.successors[i]);
      own.emplace_back(i < node.cases.size() ? node.cases[i] : std::string(kJsDefaultCase));
    }
    const auto is_own_case = [&](JsNodeId to) {
      return is_placed(id, to, JsPlace::Kind::Case) && shape_.dominators.immediate(to) == id;
    };
    JsStatement statement{.kind = Kind::Switch, .node = &node};
    for (const JsNodeId first : targets) {
      if (is_own_case(first)) continue;
      const bool is_inline = is_placed(id, first, JsPlace::Kind::Inline);
      statement.cases.push_back(std::move(labels[first]));
      statement.bodies.push_back(edge(id, first));
      for (JsNodeId next = is_inline ? places_[first].next_case : kNone; next != kNone;
           next = places_[next].next_case) {
        statement.bodies.back() =
            around(std::move(statement.bodies.back()), {.kind = Kind::Block, .place = next});
        statement.cases.push_back(std::move(labels[next]));
        statement.bodies.push_back(std::move(bodies_[next]));
      }
    }
    return alone(std::move(statement));
  }

  const JsFlow& flow_;
  const JsShape shape_;
  const std::vector<JsPlace> places_;
  std::vector<JsBody> bodies_;  // by node, until their owners take them
  JsTree tree_;
};

}  // namespace

JsTree build_tree(const JsFlow& flow) { return JsTreeBuilder(flow).build(); }

}  // namespace reloop::formats
