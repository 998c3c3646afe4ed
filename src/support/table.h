// Side tables: facts about the things that a typed id names, in a flat array.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "support/list.h"

namespace reloop {

template <class Id>
constexpr std::uint32_t index_of(Id id) {
  return static_cast<std::uint32_t>(id);
}

// A container's size, at the width of an id.
template <class Container>
constexpr std::uint32_t size_of(const Container& container) {
  return static_cast<std::uint32_t>(container.size());
}

template <class Id, class T, std::uint32_t kInline = 0>
class Table {
 public:
  Table() = default;
  explicit Table(std::size_t size, const T& fill = T{}) : items_(size, fill) {}

  T& operator[](Id id) { return items_[index_of(id)]; }
  const T& operator[](Id id) const { return items_[index_of(id)]; }

  [[nodiscard]] std::uint32_t size() const { return size_of(items_); }
  [[nodiscard]] bool empty() const { return items_.empty(); }
  void assign(std::size_t size, const T& fill = T{}) { items_.assign(size, fill); }
  void resize(std::size_t size, const T& fill = T{}) { items_.resize(size, fill); }
  void resize_for_overwrite(std::size_t size) { items_.resize_for_overwrite(size); }
  void reserve(std::size_t capacity) { items_.reserve(capacity); }
  void clear() { items_.clear(); }

  // Adds a row, and returns its id.
  Id add(T item) {
    items_.push_back(std::move(item));
    return Id{size() - 1};
  }

  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  [[nodiscard]] auto begin() const { return items_.begin(); }
  [[nodiscard]] auto end() const { return items_.end(); }

 private:
  List<T, kInline> items_;
};

}  // namespace reloop
