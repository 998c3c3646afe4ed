// A test that only another test leads to joins it, if the two have a target in common:
//
//   if a: B else X          if a && b: Y else X
//   B: if b: Y else X
#include "formats/write/js_flow.h"

namespace reloop::formats {
namespace {

// Engines parse and compile a condition by recursion.
constexpr std::size_t kMostJoinedTests = 32;

class JsTestJoiner {
 public:
  explicit JsTestJoiner(JsFlow& flow) : nodes_(flow.nodes), shape_(flow), edges_into_(flow.nodes.size()) {
    ++edges_into_[flow.entry];
    for (const JsNodeId from : shape_.order.nodes()) {
      for (const JsNodeId to : shape_.graph.successors(from)) ++edges_into_[to];
    }
  }

  void run() {
    const std::span<const JsNodeId> order = shape_.order.nodes();
    for (auto node = order.rbegin(); node != order.rend(); ++node) {
      bool may_grow = nodes_[*node].kind == JsNode::Kind::If;
      while (may_grow) may_grow = absorb(nodes_[*node], 0) || absorb(nodes_[*node], 1);
    }
  }

 private:
  // Two edges that pass the same arguments to one block are as good as a common target.
  [[nodiscard]] bool lead_alike(JsNodeId a, JsNodeId b) const {
    const auto is_lone_line = [&](JsNodeId node) {
      return nodes_[node].kind == JsNode::Kind::Goto && nodes_[node].lines.size() == 1 &&
             !nodes_[node].lines[0].starts_block && edges_into_[node] == 1;
    };
    return a == b ||
           (is_lone_line(a) && is_lone_line(b) && nodes_[a].lines[0].text == nodes_[b].lines[0].text &&
            nodes_[a].successors == nodes_[b].successors && nodes_[a].cover == nodes_[b].cover);
  }

  // Tries the successor on the `then` side, which is 0, or on the `else` side.
  bool absorb(JsNode& first, std::size_t side) {
    JsNode& second = nodes_[first.successors[side]];
    if (second.kind != JsNode::Kind::If || !second.lines.empty() ||
        edges_into_[first.successors[side]] != 1 || second.cover != first.cover ||
        first.condition.size() + second.condition.size() > kMostJoinedTests) {
      return false;
    }
    const JsNodeId common = first.successors[1 - side];
    if (!lead_alike(common, second.successors[1 - side])) {
      if (!lead_alike(common, second.successors[side])) return false;
      second.condition.negate();
      std::swap(second.successors[0], second.successors[1]);
    }
    first.condition.join(side == 0 ? JsCondition::Joiner::And : JsCondition::Joiner::Or,
                         std::move(second.condition));
    first.successors[side] = second.successors[side];
    --edges_into_[common == second.successors[1 - side] ? common : nodes_[common].successors[0]];
    return true;
  }

  std::vector<JsNode>& nodes_;
  const JsShape shape_;
  std::vector<std::uint32_t> edges_into_;  // of no meaning for JsFlow::kEnd
};

}  // namespace

void join_tests(JsFlow& flow) { JsTestJoiner(flow).run(); }

}  // namespace reloop::formats
