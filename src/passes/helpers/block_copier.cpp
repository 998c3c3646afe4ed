#include "passes/helpers/block_copier.h"

namespace reloop::passes {

void BlockCopier::start(ir::Body& target) {
  target_ = &target;
  for (const Value value : bound_) values_[value] = Value::None;
  for (const BlockId block : copied_) blocks_[block] = kNone;
  bound_.clear();
  copied_.clear();
}

void BlockCopier::bind(Value from, Value to) {
  values_[from] = to;
  bound_.push_back(from);
}

Value BlockCopier::operator[](Value value) const {
  if (source_.is_constant(value)) return target_->constant(source_[value]);
  return values_[value] == Value::None ? value : values_[value];
}

Value BlockCopier::clone(Value value) {
  const Value copy = target_->clone(source_, value);
  for (std::uint32_t i = source_.result_count(value); i-- > 0;)
    bind(ir::Body::result(value, i), ir::Body::result(copy, i));
  return copy;
}

BlockId BlockCopier::copy(std::span<const BlockId> blocks) {
  const BlockId first = size_of(target_->blocks);
  for (const BlockId id : blocks) {
    blocks_[id] = target_->add_block();
    copied_.push_back(id);
    ir::Block& block = target_->blocks.back() = source_.blocks[id];
    if (block.name != kNone && target_ != &source_) {
      target_->block_names.push_back(source_.block_names[block.name]);
      block.name = size_of(target_->block_names) - 1;
    }
    block.params.erase_if([this](Value param) { return values_[param] != Value::None; });
    for (Value& param : block.params) param = clone(param);
    for (Value& inst : block.code) inst = clone(inst);
  }
  for (ir::Block& block : std::span(target_->blocks).subspan(first)) {
    ir::for_each_use(*target_, block, [this](Value& value) { value = (*this)[value]; });
    for (ir::Edge& edge : block.edges) edge.to = edge.to < blocks_.size() ? blocks_[edge.to] : kNone;
  }
  return first;
}

}  // namespace reloop::passes
