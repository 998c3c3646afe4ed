#include "formats/write/js_placement.h"

#include <algorithm>

namespace reloop::formats {
namespace {

class JsPlacer {
 public:
  JsPlacer(const JsFlow& flow, const JsShape& shape)
      : nodes_(flow.nodes),
        shape_(shape),
        loops_(shape.loops),
        places_(flow.nodes.size()),
        escapes_(flow.nodes.size()),
        loop_facts_(loops_.size()) {}

  std::vector<JsPlace> run() {
    survey();
    for (const JsNodeId node : shape_.order.nodes().subspan(1)) place(node);
    for (graph::LoopId loop = 1; loop < loops_.size(); ++loop) {
      choose_main_exit(loop);
      choose_latch(loop);
    }
    for (const JsNodeId node : shape_.order.nodes()) {
      if (nodes_[node].kind == JsNode::Kind::Switch) choose_cases(node);
    }
    return std::move(places_);
  }

 private:
  struct LoopFacts {
    std::vector<JsNodeId> back_sources;
    std::vector<JsNodeId> inline_exits;  // that leave this loop alone
  };

  [[nodiscard]] JsNodeId dominator(JsNodeId node) const { return shape_.dominators.immediate(node); }
  [[nodiscard]] JsNodeId header(graph::LoopId loop) const { return loops_.headers(loop).front(); }

  // A jump to such a node can be replaced by a copy of it, and so never needs a label.
  [[nodiscard]] bool only_leaves(JsNodeId node) const {
    return nodes_[node].kind == JsNode::Kind::Leave && nodes_[node].lines.empty();
  }

  void survey() {
    const std::span<const JsNodeId> order = shape_.order.nodes();
    for (const JsNodeId from : order) {
      for (const JsNodeId to : shape_.graph.successors(from)) {
        const bool goes_back = shape_.order.retreats(from, to);
        if (goes_back) loop_facts_[loops_.loop_of(to)].back_sources.push_back(from);
        if (only_leaves(to)) continue;
        ++escapes_[from];
        --escapes_[goes_back ? to : dominator(to)];
      }
    }
    for (auto node = order.rbegin(); node + 1 != order.rend(); ++node) {
      escapes_[dominator(*node)] += escapes_[*node];
      places_[dominator(*node)].size += places_[*node].size;
    }
  }

  // The outermost loop that holds the node's dominator and not the node, and that it can follow without
  // leaving its `try`.
  [[nodiscard]] graph::LoopId loop_left_for(JsNodeId node) const {
    const graph::LoopId inner = loops_.loop_of(dominator(node));
    const auto shared_depth = [&](JsNodeId other) {
      return loops_.depth(loops_.tree().common_ancestor(inner, loops_.loop_of(other)));
    };
    std::uint32_t depth = shared_depth(node);
    if (nodes_[node].region != kNone) depth = std::max(depth, shared_depth(nodes_[node].region));
    return depth == loops_.depth(inner) ? kNone : loops_.tree().ancestor_at(inner, depth + 1);
  }

  void place(JsNodeId node) {
    const bool is_join = shape_.forward[node].size() > 1;
    const graph::LoopId left = loop_left_for(node);
    const bool follows_loop = is_join && left != kNone;
    const JsNodeId owner = follows_loop ? header(left) : dominator(node);
    const JsNodeId region = nodes_[owner].region;
    if (region != kNone && region != nodes_[node].region) {
      attach(node, JsPlace::Kind::Follower, region);
    } else if (is_join) {
      attach(node, follows_loop ? JsPlace::Kind::Exit : JsPlace::Kind::Follower, owner);
    } else if (left == loops_.loop_of(owner) && !nodes_[node].is_in_catch &&
               nodes_[owner].kind == JsNode::Kind::If) {
      loop_facts_[left].inline_exits.push_back(node);
    }
  }

  void attach(JsNodeId node, JsPlace::Kind kind, JsNodeId owner) {
    places_[node].kind = kind;
    places_[node].owner = owner;
    (kind == JsPlace::Kind::Exit ? places_[owner].exits : places_[owner].followers).push_back(node);
  }

  // A plain `break` leads to one place only. If no other exit needs it, one that would be inline follows the
  // loop.
  void choose_main_exit(graph::LoopId loop) {
    const JsNodeId head = header(loop);
    std::vector<JsNodeId>& exits = places_[head].exits;
    if (!std::all_of(exits.begin(), exits.end(), [&](JsNodeId exit) { return only_leaves(exit); })) return;
    JsNodeId best = kNone;
    std::pair<bool, std::uint32_t> best_rank;
    for (const JsNodeId exit : loop_facts_[loop].inline_exits) {
      const JsNode& test = nodes_[dominator(exit)];
      const bool is_loop_test =
          (dominator(exit) == head && test.lines.empty()) ||
          std::find(test.successors.begin(), test.successors.end(), head) != test.successors.end();
      if (escapes_[exit] != escapes_[head] || (!exits.empty() && !is_loop_test)) continue;
      const std::pair rank{dominator(exit) == head && is_loop_test,
                           places_[exit].size + (is_loop_test ? 1 : 0)};
      if (rank < best_rank) continue;
      best = exit;
      best_rank = rank;
    }
    if (best == kNone) return;
    attach(best, JsPlace::Kind::Exit, head);
    std::rotate(exits.begin(), exits.end() - 1, exits.end());
  }

  // A join just before the loop's only back edge can be the update of a `for`, or the test of a `do`.
  void choose_latch(graph::LoopId loop) {
    const JsNodeId head = header(loop);
    if (loop_facts_[loop].back_sources.size() != 1) return;
    const JsNodeId latch = loop_facts_[loop].back_sources[0];
    const JsNode& node = nodes_[latch];
    if (latch == head || places_[latch].kind != JsPlace::Kind::Follower || loops_.loop_of(latch) != loop ||
        node.region != nodes_[head].region) {
      return;
    }
    if (node.kind == JsNode::Kind::If && node.lines.empty()) {
      const JsNodeId exit = node.successors[node.successors[0] == head ? 1 : 0];
      const std::vector<JsNodeId>& exits = places_[head].exits;
      if (exit != JsFlow::kEnd && exits.empty() && dominator(exit) == latch) return;
      if (!exits.empty() && exit != exits.front()) return;
    } else if (node.kind != JsNode::Kind::Goto || node.lines.size() != 1 || !node.lines[0].is_expression) {
      return;
    }
    std::erase(places_[places_[latch].owner].followers, latch);
    places_[latch].kind = JsPlace::Kind::Latch;
    places_[head].latch = latch;
  }

  // The one case that holds all the other edges into a target of the switch, if there is such a case and it
  // is free.
  [[nodiscard]] JsNodeId case_before(JsNodeId selection, JsNodeId target) const {
    const graph::Ancestry& tree = shape_.dominators.tree();
    const std::span<const JsNodeId> sources = shape_.forward[target];
    if (sources[0] != selection) return kNone;
    const JsNodeId before = tree.ancestor_at(sources[1], tree.depth(selection) + 1);
    const auto is_inside = [&](JsNodeId source) { return tree.contains(before, source); };
    const bool is_case =
        places_[before].kind == JsPlace::Kind::Inline || places_[before].kind == JsPlace::Kind::Case;
    return is_case && places_[before].next_case == kNone &&
                   std::all_of(sources.begin() + 1, sources.end(), is_inside)
               ? before
               : kNone;
  }

  void choose_cases(JsNodeId selection) {
    std::vector<JsNodeId>& followers = places_[selection].followers;
    for (const JsNodeId target : followers) {
      // Where a switch without a default of its own ends, the code goes on.
      if (target == followers.back() && target == nodes_[selection].successors.back() &&
          escapes_[target] >= escapes_[selection]) {
        continue;
      }
      const JsNodeId before = case_before(selection, target);
      if (before == kNone) continue;
      places_[before].next_case = target;
      places_[target].kind = JsPlace::Kind::Case;
      places_[target].owner = before;
    }
    std::erase_if(followers, [&](JsNodeId node) { return places_[node].kind == JsPlace::Kind::Case; });
  }

  const std::vector<JsNode>& nodes_;
  const JsShape& shape_;
  const graph::LoopForest& loops_;
  std::vector<JsPlace> places_;
  std::vector<std::int64_t> escapes_;  // the edges that leave what a node dominates
  std::vector<LoopFacts> loop_facts_;
};

}  // namespace

std::vector<JsPlace> place_nodes(const JsFlow& flow, const JsShape& shape) {
  return JsPlacer(flow, shape).run();
}

}  // namespace reloop::formats
