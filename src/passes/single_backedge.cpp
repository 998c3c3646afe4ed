// Gives each natural loop a preheader and one back edge.
#include "passes/helpers/loop_edit.h"
#include "passes/passes.h"

namespace reloop::passes {

Changed merge_back_edges(const FunctionContext& context) {
  ir::Body& body = context.body;
  const graph::LoopForest& loops = context.analyses.loops();
  const std::size_t old_size = body.blocks.size();
  for (LoopId loop = 1; loop < loops.size(); ++loop) {
    if (!loops.is_natural(loop)) {
      context.remark(loops.headers(loop).front(), kSeveralEntries);
      continue;
    }
    const HeaderEdges edges(context.analyses, loop);
    if (ensure_preheader(body, edges) >= old_size) context.remark(edges.header, "added a preheader");
    if (edges.back.size() == 1) {
      context.remark(edges.header, "the loop has one back edge already");
      continue;
    }
    funnel(body, edges.back);
    context.remark(edges.header, "merged " + std::to_string(edges.back.size()) + " back edges");
  }
  return body.blocks.size() == old_size ? Changed::Nothing : Changed::Graph;
}

}  // namespace reloop::passes
