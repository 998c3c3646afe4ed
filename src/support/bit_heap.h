// A set of small numbers that gives up its greatest first: a tree of 64-bit words, in which each bit tells
// whether a word of the level below has any. A step takes O(log n / 6), and no branch on the numbers.
#pragma once

#include <bit>
#include <cstdint>

#include "support/table.h"

namespace reloop {

class BitHeap {
 public:
  // Empties the set, and makes room for the numbers below `size`.
  void reset(std::uint32_t size) {
    levels_.clear();
    std::uint32_t words = 0;
    do {
      levels_.push_back(words);
      size = size / kBits + 1;
      words += size;
    } while (size > 1);
    words_.assign(words, 0);
  }

  [[nodiscard]] bool empty() const { return words_.back() == 0; }

  void insert(std::uint32_t number) {
    for (const std::uint32_t level : levels_) {
      words_[level + number / kBits] |= std::uint64_t{1} << number % kBits;
      number /= kBits;
    }
  }

  std::uint32_t pop_greatest() {
    std::uint32_t number = 0;
    for (auto level = levels_.rbegin(); level != levels_.rend(); ++level)
      number = number * kBits + kBits - 1 - std::countl_zero(words_[*level + number]);
    erase(number);
    return number;
  }

 private:
  static constexpr std::uint32_t kBits = 64;

  void erase(std::uint32_t number) {
    bool is_gone = true;
    for (const std::uint32_t level : levels_) {
      std::uint64_t& word = words_[level + number / kBits];
      word &= ~(std::uint64_t{is_gone} << number % kBits);
      is_gone = word == 0;
      number /= kBits;
    }
  }

  List<std::uint32_t> levels_;  // where the words of each start, from the leaves to the root
  List<std::uint64_t> words_;
};

}  // namespace reloop
