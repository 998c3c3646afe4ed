#include "structure/explain.h"

#include <algorithm>
#include <string>

#include "structure/shapes.h"
#include "structure/stages.h"
#include "support/failure.h"

namespace reloop::structure {

Explanation explain(const Graph& graph, const EngineOptions& options, bool record_events) {
  // The floods' events are quadratic in number.
  constexpr std::uint32_t kMaxRecordedBlocks = 2'000;
  if (record_events && graph.blocks().size() > kMaxRecordedBlocks) {
    fail("steps are recorded for up to " + std::to_string(kMaxRecordedBlocks) + " blocks");
  }
  EngineOptions bounded = options;
  if (record_events) bounded.max_copied_blocks = std::min(options.max_copied_blocks, kMaxRecordedBlocks);

  Explanation explanation;
  const Recorder recorder(explanation, record_events);
  Stages stages;
  stages.flow.uses_pads = false;
  lay_out(graph, bounded, recorder, stages);
  const FlowGraph& flow = stages.flow;
  if (options.algorithm == Algorithm::Linear) record_shapes(stages.layout, recorder);

  explanation.nodes.reserve(flow.nodes().size());
  for (const Node node : flow.nodes()) {
    const BlockId block = flow[node].block;
    ShownNode shown{block, block != kNone && block != node, stages.order.reaches(node)};
    for (const Edge edge : flow.branches_of(node)) shown.successors.push_back(flow.target(edge));
    for (const Edge edge : flow.handlers_of(node))
      shown.handlers.push_back({flow[edge].handler, flow.target(edge)});
    explanation.nodes.push_back(std::move(shown));
  }
  return explanation;
}

}  // namespace reloop::structure
