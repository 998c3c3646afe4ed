#include "passes/helpers/loop_edit.h"

#include "graph/frequency.h"
#include "ir/weight.h"
#include "passes/helpers/queries.h"

namespace reloop::passes {

std::vector<float> estimate_block_frequencies(const ir::Body& body, Analyses& analyses) {
  const ir::Cfg& cfg = analyses.cfg();
  const std::vector<float> probabilities = ir::estimate_probabilities(body, cfg, analyses.loops());
  return graph::estimate_frequencies(cfg.graph, cfg.order, analyses.loops(), probabilities);
}

HeaderEdges::HeaderEdges(const ir::Cfg& cfg, const graph::LoopForest& loops, LoopId loop)
    : header(loops.headers(loop).front()) {
  for (const ir::EdgeRef edge : cfg.incoming[header])
    (loops.contains(loop, edge.from) ? back : entering).push_back(edge);
}

BlockId ensure_preheader(Editor& edit, const HeaderEdges& edges) {
  const BlockId first = edges.entering.front().from;
  const bool is_one = edges.entering.size() == 1 && edit.body().blocks[first].exit == ir::Exit::Goto;
  return is_one ? first : edit.split_edges(edges.entering);
}

}  // namespace reloop::passes
