#include "structure/subtrees.h"

#include <utility>

namespace reloop::structure {
namespace {

// An exit with one predecessor stays inside its loop up to this many vertices. That saves a block; a larger
// one would let loop after loop nest without end.
constexpr std::uint32_t kSmallExit = 16;

// A br_table and a handler's clause can only branch, so their targets are never inline. Their edges count as
// two.
void survey_edges(const Layout& layout, Subtrees& subtrees) {
  for (const Arc& edge : layout.back_edges()) subtrees[edge.from].targets.add(edge.to);
  for (const auto [from, to] : layout.forward_edges()) {
    subtrees[from].targets.add(to);
    subtrees[to].arrivals += layout[from].terminator == Terminator::Switch ? 2 : 1;
    subtrees[to].inline_in = from;
  }
}

void survey_handlers(const FlowGraph& flow, const Layout& layout, Subtrees& subtrees) {
  for (const Position at : layout.positions()) {
    subtrees[at].is_landing = flow[layout[at].node].landing_of != kNone;
    for (const Edge edge : flow.handlers_of(layout[at].node)) {
      const Position to = layout.target(edge);
      if (to <= at) continue;
      ++subtrees[to].arrivals;
      subtrees[to].is_caught_at = true;
    }
  }
}

}  // namespace

// Children come after their parent, so going backwards finishes each subtree before the one that holds it.
void survey_subtrees(const FlowGraph& flow, const Layout& layout, Subtrees& subtrees) {
  subtrees.assign(layout.rows());
  survey_edges(layout, subtrees);
  if (!flow.client().handlers().empty()) survey_handlers(flow, layout, subtrees);
  for (Position at = layout.last(); at != kEntry; at = before(at)) {
    const Vertex& vertex = layout[at];
    Subtree& subtree = subtrees[at];
    Subtree& parent = subtrees[vertex.parent];
    parent.targets.add(subtree.targets);
    parent.size += subtree.size;

    const bool is_large_exit = subtree.size > kSmallExit && vertex.after_loop;
    if (subtree.arrivals == 1 && !is_large_exit) continue;
    subtree.inline_in = kOutside;
    subtree.next_follower = std::exchange(vertex.after_loop ? parent.first_exit : parent.first_follower, at);
    subtree.followers_from_here = subtrees[subtree.next_follower].followers_from_here + 1;
  }
}

}  // namespace reloop::structure
