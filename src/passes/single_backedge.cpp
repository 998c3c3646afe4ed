// Gives each natural loop a preheader and one back edge.
#include "passes/helpers/loop_edit.h"
#include "passes/passes.h"

namespace reloop::passes {

void merge_back_edges(const FunctionContext& context) {
  const ir::Cfg& cfg = context.analyses.cfg();
  const graph::LoopForest& loops = context.analyses.loops();
  const std::size_t old_size = context.body.blocks.size();
  for (LoopId loop = 1; loop < loops.size(); ++loop) {
    if (!loops.is_natural(loop)) {
      context.remark(loops.headers(loop).front(), kSeveralEntries);
      continue;
    }
    const HeaderEdges edges(cfg, loops, loop);
    if (ensure_preheader(context.edit, edges) >= old_size) context.remark(edges.header, "added a preheader");
    if (edges.back.size() == 1) {
      context.remark(edges.header, "the loop has one back edge already");
      continue;
    }
    context.edit.split_edges(edges.back);
    context.remark(edges.header, "merged " + std::to_string(edges.back.size()) + " back edges");
  }
}

}  // namespace reloop::passes
