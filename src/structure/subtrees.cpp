#include "structure/subtrees.h"

#include <utility>

namespace reloop::structure {
namespace {

// An exit with one predecessor stays inside its loop up to this many vertices. That saves a block; a larger
// one would let loop after loop nest without end.
constexpr std::uint32_t kSmallExit = 16;

void survey_handlers(const FlowGraph& flow, const Layout& layout, Subtrees& subtrees) {
  for (const VertexId at : layout.vertices()) {
    subtrees[at].is_landing = flow[layout[at].node].landing_of != kNone;
    for (const Edge edge : flow.handlers_of(layout[at].node)) {
      const VertexId to = layout.listed_target(edge);
      if (to > at) subtrees[to].is_caught_at = true;
    }
  }
}

// Children come after their parent, so going backwards finishes each subtree before the one that holds it.
// The target of a back edge is not yet marked as inline when its source comes.
void sum_up_subtrees(const Layout& layout, Subtrees& subtrees, List<VertexId>& followers) {
  for (VertexId at = layout.last(); at != kOutside; at = before(at)) {
    const Vertex& vertex = layout[at];
    Subtree& subtree = subtrees[at];
    VertexFilter targets = subtree.targets;
    layout.for_each_target(at, [&](VertexId to) { targets.add(to); });
    subtree.targets = targets;
    subtree.has_inline = {subtrees[vertex.to[0]].is_inline, subtrees[vertex.to[1]].is_inline};
    subtrees[vertex.parent].targets.add(targets);
    subtrees[vertex.parent].size += subtree.size;

    const bool is_exit = vertex.after_loop;
    const bool has_one_arrival = vertex.has_one_arrival;
    const bool is_large_exit = is_exit && subtree.size > kSmallExit;
    subtree.is_inline = has_one_arrival && !is_large_exit;
    followers.push_back_if(!subtree.is_inline, at);
  }
}

}  // namespace

void survey_subtrees(const FlowGraph& flow, const Layout& layout, Subtrees& subtrees,
                     List<VertexId>& followers) {
  subtrees.assign(layout.rows());
  if (!flow.client().handlers().empty()) survey_handlers(flow, layout, subtrees);
  sum_up_subtrees(layout, subtrees, followers);
  while (!followers.empty()) {
    const VertexId at = followers.pop_back();
    Subtree& parent = subtrees[layout[at].parent];
    subtrees[at].previous_follower =
        std::exchange(layout[at].after_loop ? parent.last_exit : parent.last_follower, at);
  }
}

}  // namespace reloop::structure
