// Many short lists in one array, filled by a counting sort.
#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace reloop {

template <class T>
class Buckets {
 public:
  // `visit(add)` must call `add(key, item)` for every item. It runs twice and must do the same both times.
  // Items with one key keep their order.
  template <class Visit>
  void fill(std::uint32_t keys, const Visit& visit) {
    starts_.assign(keys + 2, 0);
    visit([this](std::uint32_t key, const T&) { ++starts_[key + 2]; });
    place(visit);
  }

  // The same for a caller that has the keys of all items in a list, in any order. `visit` runs once.
  template <class Visit>
  void fill(std::uint32_t keys, std::span<const std::uint32_t> keys_of_items, const Visit& visit) {
    starts_.assign(keys + 2, 0);
    for (const std::uint32_t key : keys_of_items) ++starts_[key + 2];
    place(visit);
  }

  std::span<const T> operator[](std::uint32_t key) const {
    return {items_.data() + starts_[key], starts_[key + 1] - starts_[key]};
  }
  std::span<T> operator[](std::uint32_t key) {
    return {items_.data() + starts_[key], starts_[key + 1] - starts_[key]};
  }

  // The items of all keys, key by key, and where those of `key` start among them.
  [[nodiscard]] std::span<const T> items() const { return items_; }
  [[nodiscard]] std::uint32_t start(std::uint32_t key) const { return starts_[key]; }

 private:
  template <class Visit>
  void place(const Visit& visit) {
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    items_.resize(starts_.back());
    visit([this](std::uint32_t key, const T& item) { items_[starts_[key + 1]++] = item; });
  }

  std::vector<std::uint32_t> starts_;
  std::vector<T> items_;
};

}  // namespace reloop
