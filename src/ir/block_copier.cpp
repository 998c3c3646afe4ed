#include "ir/block_copier.h"

namespace reloop::ir {

void BlockCopier::start(Editor& target) {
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
  if (source_.is_blockless(value)) return target_->constant(source_[value]);
  return values_[value] == Value::None ? value : values_[value];
}

Value BlockCopier::clone(Value value) {
  const Value copy = target_->clone(source_, value);
  for (std::uint32_t i = std::max(source_.result_count(value), 1U); i-- > 0;)
    bind(Body::result(value, i), Body::result(copy, i));
  return copy;
}

BlockId BlockCopier::copy(std::span<const BlockId> blocks) {
  const BlockId first = size_of(target_->body().blocks);
  for (const BlockId id : blocks) {
    std::uint32_t name = source_.blocks[id].name;
    if (name != kNone && &target_->body() != &source_) name = target_->add_name(source_.block_names[name]);
    blocks_[id] = target_->add_block(name);
    copied_.push_back(id);
    for (const Value param : source_.blocks[id].params) {
      if (values_[param] == Value::None) target_->add_param(blocks_[id], clone(param));
    }
    for (const Value inst : source_.blocks[id].code) target_->append(blocks_[id], clone(inst));
  }
  const auto in_copy = [this](Value value) { return (*this)[value]; };
  for (const BlockId id : blocks) {
    for (const Value inst : source_.blocks[id].code) target_->map_operands(values_[inst], in_copy);
    Ending ending = source_.blocks[id];
    for_each_exit_use(ending, [&](Value& value) { value = in_copy(value); });
    for (Edge& edge : ending.edges) edge.to = edge.to < blocks_.size() ? blocks_[edge.to] : kNone;
    target_->set_ending(blocks_[id], std::move(ending));
  }
  return first;
}

}  // namespace reloop::ir
