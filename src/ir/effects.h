// What an instruction may observe or change besides its operands and results.
#pragma once

#include <algorithm>
#include <cstdint>

#include "support/enum_set.h"

namespace reloop::ir {

// The kinds of state. A write to one kind never shows in a read of another.
enum class State : std::uint8_t {
  Memory,   // with its size, and the data segments
  Globals,  // the mutable ones
  Tables,   // with their sizes, and the element segments
  Heap,     // the fields of structs and the elements of arrays
  Count,
};

using States = EnumSet<State, std::uint8_t>;
inline constexpr unsigned kStateCount = static_cast<unsigned>(State::Count);

enum class Trap : std::uint8_t {
  Never,
  AsLoad,  // Only for an address out of bounds. Two loads may change places, since either trap looks the
           // same.
  Otherwise,
};

// It fits one word, so that it is copied and tested as one.
struct alignas(4) Effects {
  States reads;
  States writes;
  Trap trap = Trap::Never;
  bool may_throw : 1 = false;
  // Each run gives an object that differs from all others, so one cannot stand for two, nor two for one.
  bool allocates : 1 = false;

  [[nodiscard]] constexpr bool may_trap() const { return trap != Trap::Never; }
  [[nodiscard]] constexpr bool is_pure() const {
    return (reads | writes).empty() && !may_trap() && !may_throw && !allocates;
  }
  // Whether the instruction must run even if nothing uses its results.
  [[nodiscard]] constexpr bool must_run() const { return may_trap() || may_throw || !writes.empty(); }

  // The effects of running both.
  constexpr Effects operator|(Effects other) const {
    return {reads | other.reads, writes | other.writes, std::max(trap, other.trap),
            may_throw || other.may_throw, allocates || other.allocates};
  }
  constexpr Effects& operator|=(Effects other) { return *this = *this | other; }
  constexpr bool operator==(const Effects&) const = default;
};

}  // namespace reloop::ir
