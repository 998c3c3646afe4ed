#include "passes/helpers/frames.h"

#include <algorithm>
#include <utility>

namespace reloop::passes {
namespace {

// The numeric types are a kind of slot each, and all that follow them, the references, are the last kind.
constexpr std::array<std::uint32_t, 6> kSlotBytes = {4, 8, 4, 8, 16, 8};

std::size_t slot_kind(ir::Type type) { return std::min<std::size_t>(index_of(type), kSlotBytes.size() - 1); }

}  // namespace

std::uint32_t slot_bytes(ir::Type type) { return kSlotBytes[slot_kind(type)]; }

Frame::Frame(const ir::Body& body, const ir::Cfg& cfg) {
  ir::ValueMap<bool> is_kept(body.value_count());
  body.for_each_constant([&](ir::Value constant) { is_kept[constant] = true; });  // without a slot
  const auto use = [&](ir::Value value) {
    Slots& slots = kinds_[slot_kind(body[value].type)];
    slots.occupied += std::exchange(is_kept[value], true) ? 0 : 1;
    slots.count = std::max(slots.count, slots.occupied);
  };
  const auto define = [&](ir::Value value) {
    kinds_[slot_kind(body[value].type)].occupied -= is_kept[value] ? 1 : 0;
  };
  const std::span<const BlockId> order = cfg.order.nodes();
  for (auto id = order.rbegin(); id != order.rend(); ++id) {
    const ir::Block& block = body.blocks[*id];
    ir::for_each_exit_use(block, use);
    for (std::size_t i = block.code.size(); i-- > 0;) {
      const ir::Value inst = block.code[i];
      define(inst);
      for (std::uint32_t k = 1; body[inst].has_further_results && k < body.result_count(inst); ++k)
        define(ir::Body::result(inst, k));
      for (const ir::Value operand : body.operands(inst)) use(operand);
    }
    for (const ir::Value param : block.params) define(param);
  }
}

std::uint32_t Frame::bytes() const {
  std::uint32_t sum = 0;
  for (std::size_t kind = 0; kind < kinds_.size(); ++kind) sum += kinds_[kind].count * kSlotBytes[kind];
  return sum;
}

std::uint32_t Frame::growth_with(ir::Type type) const {
  const Slots& slots = kinds_[slot_kind(type)];
  return slots.occupied < slots.count ? 0 : slot_bytes(type);
}

void Frame::occupy(ir::Type type) {
  Slots& slots = kinds_[slot_kind(type)];
  ++slots.occupied;
  slots.count = std::max(slots.count, slots.occupied);
}

void Frame::release(ir::Type type) { --kinds_[slot_kind(type)].occupied; }

void Frame::cover(const Frame& other) {
  for (std::size_t kind = 0; kind < kinds_.size(); ++kind)
    kinds_[kind].count = std::max(kinds_[kind].count, other.kinds_[kind].count);
}

}  // namespace reloop::passes
