#include "structure/subtrees.h"

#include <utility>

namespace reloop::structure {
namespace {

// An exit with one predecessor stays inside its loop up to this many vertices. That saves a block; a larger
// one would let loop after loop nest without end.
constexpr std::uint32_t kSmallExit = 16;

void count_arrivals(const FlowGraph& flow, const Layout& layout, Subtrees& subtrees) {
  for (const Position at : layout.positions()) {
    const bool is_switch = flow[layout[at].node].terminator == Terminator::Switch;
    for (const Edge edge : layout[at].edges) {
      const Position to = layout.target(edge);
      subtrees[at].targets.add(to);
      if (to <= at) continue;
      Subtree& target = subtrees[to];
      ++target.arrivals;
      if (is_switch) target.needs_branch = true;
      if (flow[edge].handler != kNone) target.needs_branch = target.is_caught_at = true;
    }
  }
}

}  // namespace

// Children come after their parent, so going backwards finishes each subtree before the one that holds it.
void survey_subtrees(const FlowGraph& flow, const Layout& layout, Subtrees& subtrees) {
  subtrees.assign(layout.rows());
  count_arrivals(flow, layout, subtrees);
  for (Position at = layout.last(); at != kEntry; at = before(at)) {
    const Vertex& vertex = layout[at];
    Subtree& subtree = subtrees[at];
    Subtree& parent = subtrees[vertex.parent];
    parent.targets.add(subtree.targets);
    parent.size += subtree.size;

    const bool is_large_exit = vertex.after_loop && subtree.size > kSmallExit;
    subtree.is_inline = subtree.arrivals == 1 && !subtree.needs_branch && !is_large_exit;
    if (subtree.is_inline) continue;
    subtree.next_follower = std::exchange(vertex.after_loop ? parent.first_exit : parent.first_follower, at);
  }
}

}  // namespace reloop::structure
