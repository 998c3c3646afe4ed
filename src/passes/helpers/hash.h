// Finds equal things among those that an id names: values, edges, blocks, functions.
#pragma once

#include <bit>

#include "ir/operation.h"
#include "reloop/engine.h"
#include "support/list.h"

namespace reloop::passes {

class Hash {
 public:
  void add(std::uint64_t word) { state_ = ((state_ ^ state_ >> 32) + word + 1) * kGoldenRatio; }

  void add(const ir::Operation& operation) {
    const ir::Operation::Key key = operation.key();
    add(key.opcode_and_lane);
    add(key.low ^ std::rotl(key.high, 32) * kGoldenRatio);
  }

  [[nodiscard]] std::uint32_t value() const { return static_cast<std::uint32_t>(state_ >> 32); }

 private:
  static constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

  std::uint64_t state_ = 0;
};

// A hash set of ids with open addressing. The caller says what makes two of them equal.
class IdSet {
 public:
  // Empties the set, and makes room for `count` calls of `find`.
  void reset(std::uint32_t count) {
    std::size_t capacity = 4;
    while (capacity < std::size_t{count} * 2) capacity *= 2;
    slots_.assign(capacity, {});
  }

  // The id with this hash that passes `equals`. If there is none, a slot that holds kNone, to put one in.
  template <class Equals>
  std::uint32_t& find(const Hash& hash, const Equals& equals) {
    for (std::size_t at = hash.value();; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.id == kNone) slot.hash = hash.value();
      if (slot.id == kNone || (slot.hash == hash.value() && equals(slot.id))) return slot.id;
    }
  }

  // The first id to be given that is equal to `id`.
  template <class Equals>
  std::uint32_t intern(std::uint32_t id, const Hash& hash, const Equals& equals) {
    std::uint32_t& first = find(hash, equals);
    if (first == kNone) first = id;
    return first;
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t id = kNone;
  };

  List<Slot, 32> slots_;
};

}  // namespace reloop::passes
