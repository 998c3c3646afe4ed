#include "wasm/read/flow_builder.h"

#include <algorithm>
#include <utility>

namespace reloop::wasm {

void FlowBuilder::start(ir::Body& body) {
  body_ = &body;
  links_.clear();
  loose_ = {};
  known_.clear();
  open_ = body.add_block();
}

[[gnu::noinline]] BlockId FlowBuilder::open_at_loose_edges() {
  Label here{open_ = body_->add_block()};
  merge(std::exchange(loose_, {}), here);
  return open_;
}

void FlowBuilder::merge(Label edges, Label& into) {
  if (into.header != kNone) {
    for (std::uint32_t link = edges.first; link != kNone; link = links_[link].next)
      edge(link).to = into.header;
    return;
  }
  (into.has_edges() ? links_[into.last].next : into.first) = edges.first;
  into.last = edges.last;
  into.since = std::min(into.since, edges.since);
}

BlockId FlowBuilder::close(ir::Exit exit, std::span<const ir::Value> operands) {
  ir::Block& block = body_->blocks[open()];
  block.exit = exit;
  block.position = body_->current_position();
  block.operands.assign(operands.begin(), operands.end());
  return std::exchange(open_, kNone);
}

void FlowBuilder::add_edge(BlockId from, Label& to, std::span<const ir::Value> args) {
  ir::EdgeList& edges = body_->blocks[from].edges;
  const std::uint32_t link = size_of(links_);
  links_.push_back({{from, size_of(edges)}, kNone});
  edges.push_back({.args = {args.begin(), args.end()}});
  merge({kNone, link, link, known_.now()}, to);
}

void FlowBuilder::jump(Label& to, std::span<const ir::Value> args) {
  // Several loose edges share a block rather than each get the arguments.
  if (open_ != kNone || (!args.empty() && loose_.first != loose_.last)) {
    return add_edge(close(ir::Exit::Goto, {}), to, args);
  }
  edge(loose_.first).args.assign(args.begin(), args.end());
  merge(std::exchange(loose_, {}), to);
}

std::span<const ir::Value> FlowBuilder::place(Label label, std::span<const ir::Type> types) {
  known_.forget_since(label.since);
  loose_ = label;
  if (types.empty()) return {};
  const BlockId block = open();
  for (const ir::Type type : types) body_->add_param(block, type);
  return body_->blocks[block].params;
}

std::span<const ir::Value> FlowBuilder::start_loop(Label& label, std::span<const ir::Type> types,
                                                   std::span<const ir::Value> args) {
  Label entries;
  jump(entries, args);
  const std::span<const ir::Value> params = place(entries, types);
  label.header = open();
  label.outer_loop = known_.enter_loop();
  return params;
}

}  // namespace reloop::wasm
