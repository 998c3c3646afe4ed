#include "ir/analyses.h"

namespace reloop::ir {

const graph::Dominators& Analyses::dominators() {
  if (is_new(known_.dominators)) dominators_.compute(cfg().graph, cfg().order);
  return dominators_;
}

const graph::DominatorPreorder& Analyses::preorder() {
  if (is_new(known_.preorder)) preorder_.compute(cfg().graph, cfg().order, dominators());
  return preorder_;
}

const graph::LoopForest& Analyses::loops() {
  if (is_new(known_.loops)) loops_.compute(cfg().graph, cfg().order, dominators());
  return loops_;
}

}  // namespace reloop::ir
