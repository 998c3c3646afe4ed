// Estimates of the stack that a call takes.
//
// An engine's first tier gives every local a slot in the frame. A pass that keeps more values at once makes
// the frame larger, and a recursion then overflows the stack sooner. So a function that may be part of a
// recursion has a budget, from which the passes pay for the slots that they add.
#pragma once

#include <array>
#include <cstdint>

#include "ir/cfg.h"

namespace reloop::passes {

// What V8's frames hold besides values, on x86-64.
inline constexpr std::uint32_t kEmptyFrameBytes = 56;

// For remarks.
inline constexpr const char* kRecursionNeedsSmallFrame = "a recursion would take too much stack";

std::uint32_t slot_bytes(ir::Type type);

// The slots for values that come and go. Values share a slot only if they have the same type.
class Frame {
 public:
  Frame() = default;
  // Keeps each value from its definition to its last use in reverse postorder, much as locals are assigned.
  Frame(const ir::Body& body, const ir::Cfg& cfg);

  [[nodiscard]] std::uint32_t bytes() const;
  // What one more value would add: nothing, if a slot is free.
  [[nodiscard]] std::uint32_t growth_with(ir::Type type) const;

  void occupy(ir::Type type);
  void release(ir::Type type);
  // Makes room for what `other` holds, at another time.
  void cover(const Frame& other);

 private:
  struct Slots {
    std::uint32_t count = 0;
    std::uint32_t occupied = 0;
  };

  std::array<Slots, 6> kinds_;
};

class FrameBudget {
 public:
  // Without a limit.
  FrameBudget() = default;
  FrameBudget(std::uint32_t first_bytes, std::uint32_t room) : first_bytes_(first_bytes), room_(room) {}

  [[nodiscard]] bool is_limited() const { return room_ != kNone; }
  // The bytes of the function's slots before any pass; 0 if there is no limit.
  [[nodiscard]] std::uint32_t first_bytes() const { return first_bytes_; }
  [[nodiscard]] bool can_spend(std::uint32_t bytes) const { return bytes <= room_; }

  bool try_spend(std::uint32_t bytes) {
    if (!can_spend(bytes)) return false;
    if (is_limited()) room_ -= bytes;
    return true;
  }

 private:
  std::uint32_t first_bytes_ = 0;
  std::uint32_t room_ = kNone;
};

}  // namespace reloop::passes
