#include <algorithm>
#include <bit>

#include "reloop/dataflow.h"

namespace reloop::dataflow {
namespace {

constexpr std::uint32_t kWordBits = 64;

constexpr std::uint64_t bit_of(std::uint32_t number) { return std::uint64_t{1} << number % kWordBits; }

}  // namespace

bool BitSet::contains(std::uint32_t number) const {
  return number / kWordBits < words_.size() && (words_[number / kWordBits] & bit_of(number)) != 0;
}

std::vector<std::uint32_t> BitSet::members() const {
  std::vector<std::uint32_t> numbers;
  for (std::uint32_t i = 0; i < words_.size(); ++i) {
    for (std::uint64_t rest = words_[i]; rest != 0; rest &= rest - 1)
      numbers.push_back(i * kWordBits + std::countr_zero(rest));
  }
  return numbers;
}

void BitSet::insert(std::uint32_t number) {
  if (number / kWordBits >= words_.size()) words_.resize(number / kWordBits + 1);
  words_[number / kWordBits] |= bit_of(number);
}

void BitSet::erase(std::uint32_t number) {
  if (number / kWordBits < words_.size()) words_[number / kWordBits] &= ~bit_of(number);
  trim();
}

BitSet& BitSet::operator|=(const BitSet& other) {
  words_.resize(std::max(words_.size(), other.words_.size()));
  for (std::size_t i = 0; i < other.words_.size(); ++i) words_[i] |= other.words_[i];
  return *this;
}

BitSet& BitSet::operator&=(const BitSet& other) {
  words_.resize(std::min(words_.size(), other.words_.size()));
  for (std::size_t i = 0; i < words_.size(); ++i) words_[i] &= other.words_[i];
  trim();
  return *this;
}

BitSet& BitSet::operator-=(const BitSet& other) {
  for (std::size_t i = 0; i < std::min(words_.size(), other.words_.size()); ++i)
    words_[i] &= ~other.words_[i];
  trim();
  return *this;
}

void BitSet::trim() {
  while (!words_.empty() && words_.back() == 0) words_.pop_back();
}

}  // namespace reloop::dataflow
