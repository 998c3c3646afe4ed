// Working memory that is kept from function to function and never filled: a vector's `resize` would write
// every element first.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

namespace reloop {

// Doubling keeps moves rare. More would spread a thread's buffers over several huge pages, and each of those
// costs as much as a thousand blocks.
constexpr std::size_t generous_capacity(std::size_t count) {
  constexpr std::size_t kSmall = 1 << 15;
  constexpr std::size_t kLeast = 256;
  return count < kSmall ? std::max(2 * count, kLeast) : count + count / 4;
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
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  // Makes it `count` elements of no particular value.
  T* take(std::size_t count) {
    if (count > capacity_) grow(count, 0);
    size_ = count;
    return data();
  }

  T& push_back(T item) {
    if (size_ == capacity_) grow(size_ + 1, size_);
    return data()[size_++] = item;
  }

  T& operator[](std::size_t index) { return data()[index]; }
  const T& operator[](std::size_t index) const { return data()[index]; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] T* data() { return items_.get(); }
  [[nodiscard]] const T* data() const { return items_.get(); }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] const T* end() const { return data() + size_; }

 private:
  struct Release {
    void operator()(T* items) const { ::operator delete(items); }
  };

  [[gnu::noinline]] void grow(std::size_t count, std::size_t kept) {
    const std::size_t capacity = generous_capacity(count);
    T* const items = std::allocator<T>().allocate(capacity);
    std::copy_n(data(), kept, items);
    items_.reset(items);
    capacity_ = capacity;
  }

  std::unique_ptr<T, Release> items_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace reloop
