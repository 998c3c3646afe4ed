// Remembers the instructions that a module has read, so that a client may spell each one out every time.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "ir/operation.h"

namespace reloop::builder {

class Spellings {
 public:
  // Null if the text is new.
  [[nodiscard]] const ir::Operation* find(std::string_view text) const {
    const auto found = known_.find(text);
    return found == known_.end() ? nullptr : &found->second;
  }

  // Offsets and constants give texts without end. Starting afresh keeps the table small, and the frequent
  // ones soon come back.
  void add(std::string_view text, const ir::Operation& operation) {
    constexpr std::size_t kMostKnown = 1024;
    if (known_.size() == kMostKnown) clear();
    known_.emplace(text, operation);
  }

  void clear() { known_.clear(); }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::unordered_map<std::string, ir::Operation, Hash, std::equal_to<>> known_;
};

}  // namespace reloop::builder
