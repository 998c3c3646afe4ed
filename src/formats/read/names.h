// Finding things by name, and guessing what a misspelt name meant.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "reloop/engine.h"

namespace reloop::formats {

// Numbers names in the order they are added. Their text must outlive the index.
class NameIndex {
 public:
  // The name's number, or kNone.
  [[nodiscard]] std::uint32_t find(std::string_view name) const {
    return slots_.empty() ? kNone : slots_[slot_of(name, hash_of(name))].number;
  }
  // False if the name is there already.
  bool add(std::string_view name);
  // Uses up a number, for a thing without a name.
  void skip() { names_.emplace_back(); }
  void clear();

  [[nodiscard]] std::span<const std::string_view> names() const { return names_; }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t number = kNone;
  };

  static std::uint32_t hash_of(std::string_view name) {
    std::uint64_t hash = 0;
    for (const char byte : name) hash = (hash + static_cast<unsigned char>(byte) + 1) * 0x9e3779b97f4a7c15;
    return static_cast<std::uint32_t>((hash ^ hash >> 29) * 0xbf58476d1ce4e5b9 >> 32);
  }

  [[nodiscard]] std::size_t slot_of(std::string_view name, std::uint32_t hash) const {
    for (std::size_t at = hash;; ++at) {
      at &= slots_.size() - 1;
      const Slot& slot = slots_[at];
      if (slot.number == kNone || (slot.hash == hash && names_[slot.number] == name)) return at;
    }
  }

  std::vector<Slot> slots_;
  std::vector<std::string_view> names_;
};

// The candidate that `word` is a near miss of, or an empty text.
std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace reloop::formats
