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
  stages.lay_out(graph, bounded, recorder);
  const FlowGraph& flow = stages.flow;
  if (options.algorithm == Algorithm::Linear) record_shapes(stages.layout, recorder);

  explanation.nodes.reserve(flow.nodes.size());
  for (Node node = 0; node < flow.nodes.size(); ++node) {
    const BlockId block = flow.nodes[node].block;
    const auto successors = flow.graph.successors(node);
    explanation.nodes.push_back({block,
                                 block != kNone && block != node,
                                 stages.order.reaches(node),
                                 {successors.begin(), successors.end()}});
  }
  return explanation;
}

}  // namespace reloop::structure
