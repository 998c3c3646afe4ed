// The loops of a body that have several entries.
#pragma once

#include "graph/loops.h"
#include "ir/cfg.h"

namespace reloop::wasm {

// A snapshot, like its `cfg`.
struct IrreducibleLoops {
  explicit IrreducibleLoops(const ir::Body& body) : cfg(body), headed(body.blocks.size(), kNone) {
    dominators.compute(cfg.graph, cfg.order);
    if (dominators.reducible()) return;
    forest.compute(cfg.graph, cfg.order, dominators);
    for (graph::LoopId loop = 1; loop < forest.size(); ++loop) {
      if (forest.is_natural(loop)) continue;
      for (const BlockId header : forest.headers(loop)) headed[header] = loop;
    }
  }

  ir::Cfg cfg;
  graph::Dominators dominators;
  graph::LoopForest forest;           // empty if the body is reducible
  std::vector<graph::LoopId> headed;  // for each block, the irreducible loop that it is a header of; or kNone
};

}  // namespace reloop::wasm
