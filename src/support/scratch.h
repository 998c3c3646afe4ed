// Working memory that is kept from function to function and never filled: a vector's `resize` would write
// every element first.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

namespace reloop {

// Pages cost nothing until they are touched, and a buffer that moves leaves the touched ones behind. So a
// buffer grows well past what is asked of it, while that is little.
constexpr std::size_t generous_capacity(std::size_t count) {
  constexpr std::size_t kSmall = 1 << 15;
  return count < kSmall ? 8 * count : count + count / 4;
}

// Room for `count` elements and some more. The vector may lose those that it has.
template <class T>
void make_room(std::vector<T>& items, std::size_t count) {
  if (count + count / 8 <= items.capacity()) return;
  items = std::vector<T>();
  items.reserve(generous_capacity(count));
}

template <class T>
class Scratch {
  static_assert(std::is_trivial_v<T>);

 public:
  // Room for `count` elements, of no particular value.
  T* take(std::size_t count) {
    if (count > capacity_) grow(count);
    return items_.get();
  }

  T& operator[](std::size_t index) { return items_[index]; }
  const T& operator[](std::size_t index) const { return items_[index]; }
  [[nodiscard]] T* data() { return items_.get(); }
  [[nodiscard]] const T* data() const { return items_.get(); }

 private:
  [[gnu::noinline]] void grow(std::size_t count) {
    const std::size_t capacity = generous_capacity(count);
    items_.reset();
    capacity_ = 0;
    items_.reset(new T[capacity]);
    capacity_ = capacity;
  }

  std::unique_ptr<T[]> items_;
  std::size_t capacity_ = 0;
};

}  // namespace reloop
