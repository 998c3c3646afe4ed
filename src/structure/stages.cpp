#include "structure/stages.h"

#include <map>
#include <string>

#include "structure/classic.h"
#include "structure/irreducible.h"
#include "support/failure.h"

namespace reloop::structure {
namespace {

void record_dead_ends(const FlowGraph& flow, Node first_copy, const Recorder& recorder) {
  if (!recorder.wants_events()) return;
  std::map<BlockId, std::vector<Node>> copies;
  for (Node copy = first_copy; copy < flow.nodes.size(); ++copy)
    copies[flow.nodes[copy].block].push_back(copy);
  for (const auto& [block, nodes] : copies) recorder.event(EventKind::SplitDeadEnd, block, nodes);
}

void check_classic_limit(const graph::Order& order, const EngineOptions& options) {
  if (options.algorithm != Algorithm::Classic || order.size() <= options.max_classic_blocks) return;
  fail("the classic algorithm is quadratic, and takes up to " + std::to_string(options.max_classic_blocks) +
       " blocks, not " + std::to_string(order.size()) +
       "; use the linear algorithm, or raise the limit (--max-classic-blocks)");
}

}  // namespace

void Stages::lay_out(const Graph& client, const EngineOptions& options, const Recorder& recorder) {
  flow.load(client);
  find_live();
  check_classic_limit(order, options);
  recorder.event(EventKind::FindLive, flow.entry, order.nodes());

  const Node first_copy = flow.graph.size();
  if (dead_ends.split(flow, order, options)) {
    record_dead_ends(flow, first_copy, recorder);
    find_live();
  }

  if (!find_nesting()) make_reducible(*this, options, recorder);

  if (options.algorithm == Algorithm::Classic) {
    check_classic_limit(order, options);
    lay_out_by_floods(flow, order, recorder, layout);
  } else {
    lay_out_by_dominators(nesting, dominance, layout);
  }
}

}  // namespace reloop::structure
