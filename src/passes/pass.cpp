#include "passes/pass.h"

#include <utility>

namespace reloop::passes {
namespace {

// The pipeline fills in the name of the pass.
void add_remark(std::vector<Remark>* remarks, const ir::Module& module, std::uint32_t function, BlockId block,
                std::string text) {
  if (remarks == nullptr) return;
  Remark& remark = remarks->emplace_back();
  remark.function = module.function_label(function);
  if (block != kNone) remark.block = ir::block_label(module.functions[function].body, block);
  remark.text = std::move(text);
}

}  // namespace

void Analyses::reset(const ir::Body& body) {
  body_ = &body;
  known_ = {};
}

const graph::Dominators& Analyses::dominators() {
  if (!std::exchange(known_.dominators, true)) dominators_.compute(cfg().graph, cfg().order);
  return dominators_;
}

const graph::DominatorPreorder& Analyses::preorder() {
  if (!std::exchange(known_.preorder, true)) preorder_.compute(cfg().graph, cfg().order, dominators());
  return preorder_;
}

const graph::LoopForest& Analyses::loops() {
  if (!std::exchange(known_.loops, true)) loops_.compute(cfg().graph, cfg().order, dominators());
  return loops_;
}

void FunctionContext::remark(BlockId block, std::string text) const {
  add_remark(remarks, module, function, block, std::move(text));
}

void ModuleContext::remark(std::uint32_t function, BlockId block, std::string text) const {
  add_remark(remarks, module, function, block, std::move(text));
}

}  // namespace reloop::passes
