#include "structure/stages.h"

#include <string>

#include "structure/classic.h"
#include "structure/dead_ends.h"
#include "structure/irreducible.h"
#include "structure/landings.h"
#include "support/assert.h"
#include "support/failure.h"

namespace reloop::structure {
namespace {

void check_classic_limit(const graph::Order& order, const EngineOptions& options) {
  if (options.algorithm != Algorithm::Classic || order.size() <= options.max_classic_blocks) return;
  fail("the classic algorithm is quadratic, and takes up to " + std::to_string(options.max_classic_blocks) +
       " blocks, not " + std::to_string(order.size()) +
       "; use the linear algorithm, or raise the limit (--max-classic-blocks)");
}

}  // namespace

void lay_out(const Graph& client, const EngineOptions& options, const Recorder& recorder, Stages& stages) {
  FlowGraph& flow = stages.flow;
  graph::Order& order = stages.order;

  flow.load(client);
  find_live_blocks(stages);
  check_classic_limit(order, options);
  recorder.event(EventKind::FindLive, flow.entry, live_nodes(order));

  split_dead_ends(flow, order, options, recorder);

  if (!find_loops(stages)) make_reducible(stages, options, recorder);

  if (add_landings(flow, order)) {
    find_live_blocks(stages);
    const bool is_reducible = find_loops(stages);
    RELOOP_ASSERT(is_reducible);
  }

  if (options.algorithm == Algorithm::Classic) {
    check_classic_limit(order, options);
    lay_out_by_floods(flow, order, recorder, stages.layout);
  } else {
    lay_out_by_dominators(flow, order, stages.nesting, stages.dominators, stages.layout);
  }
}

void find_live_blocks(Stages& stages) { stages.order.compute(stages.flow.topology(), stages.flow.entry); }

bool find_loops(Stages& stages) {
  stages.layout.number(stages.flow, stages.order);
  return stages.nesting.compute(stages.layout);
}

}  // namespace reloop::structure
