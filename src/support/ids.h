// Sequences of typed ids, for a range-based `for`.
#pragma once

#include <cstdint>
#include <span>

namespace reloop {

// The ids from `first` up to `end`, without the latter.
template <class Id>
class IdRange {
 public:
  struct Iterator {
    std::uint32_t index;

    Id operator*() const { return Id{index}; }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };

  IdRange() = default;
  IdRange(std::uint32_t first, std::uint32_t end) : first_(first), end_(end) {}

  [[nodiscard]] Iterator begin() const { return {first_}; }
  [[nodiscard]] Iterator end() const { return {end_}; }
  [[nodiscard]] std::uint32_t size() const { return end_ - first_; }
  [[nodiscard]] bool empty() const { return first_ == end_; }
  [[nodiscard]] Id back() const { return Id{end_ - 1}; }
  Id operator[](std::uint32_t place) const { return Id{first_ + place}; }

 private:
  std::uint32_t first_ = 0;
  std::uint32_t end_ = 0;
};

// A list of plain numbers, such as the analyses in graph/ return, read as ids.
template <class Id>
class IdSpan {
 public:
  struct Iterator {
    const std::uint32_t* index;

    Id operator*() const { return Id{*index}; }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };

  IdSpan() = default;
  explicit IdSpan(std::span<const std::uint32_t> indices) : indices_(indices) {}

  [[nodiscard]] Iterator begin() const { return {indices_.data()}; }
  [[nodiscard]] Iterator end() const { return {indices_.data() + indices_.size()}; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(indices_.size()); }
  Id operator[](std::uint32_t place) const { return Id{indices_[place]}; }

 private:
  std::span<const std::uint32_t> indices_;
};

}  // namespace reloop
