#pragma once

#include "passes/pass.h"

namespace reloop::passes {

// For each block, the loop with several entries that it is a header of; or kNone.
inline std::vector<graph::LoopId> find_irreducible_headers(const FunctionContext& context) {
  std::vector<graph::LoopId> headed(context.body.blocks.size(), kNone);
  if (context.analyses.dominators().reducible()) return headed;
  const graph::LoopForest& loops = context.analyses.loops();
  for (graph::LoopId loop = 1; loop < loops.size(); ++loop) {
    if (loops.is_natural(loop)) continue;
    for (const BlockId header : loops.headers(loop)) headed[header] = loop;
  }
  return headed;
}

}  // namespace reloop::passes
