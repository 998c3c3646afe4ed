// A vector whose first `kInline` items need no allocation, for the many short lists of a function.
//
// Unlike those of a std::vector, these items move when the list does. A list that was moved from is empty.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

#include "support/assert.h"
#include "support/tuning.h"

namespace reloop {

template <class T, std::uint32_t kInline = 0>
class List {
 public:
  List() noexcept : items_(inline_items()) {}
  explicit List(std::size_t size, const T& fill = T{}) : List() { resize(size, fill); }
  List(std::initializer_list<T> items) : List(items.begin(), items.end()) {}
  template <class Iterator, class = decltype(*std::declval<Iterator>())>
  List(Iterator first, Iterator last) : List() {
    append(first, last);
  }
  List(const List& other) : List(other.begin(), other.end()) {}
  List(List&& other) noexcept : List() { take(other); }
  ~List() { release(); }

  List& operator=(const List& other) {
    if (this != &other) assign(other.begin(), other.end());
    return *this;
  }
  List& operator=(List&& other) noexcept {
    if (this == &other) return *this;
    release();
    take(other);
    return *this;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  T* data() { return items_; }
  T* begin() { return items_; }
  T* end() { return items_ + size_; }
  auto rbegin() { return std::reverse_iterator(end()); }
  auto rend() { return std::reverse_iterator(begin()); }
  T& operator[](std::size_t index) { return items_[checked(index)]; }
  T& front() { return (*this)[0]; }
  T& back() { return (*this)[size_ - 1]; }

  [[nodiscard]] const T* data() const { return items_; }
  [[nodiscard]] const T* begin() const { return items_; }
  [[nodiscard]] const T* end() const { return items_ + size_; }
  [[nodiscard]] auto rbegin() const { return std::reverse_iterator(end()); }
  [[nodiscard]] auto rend() const { return std::reverse_iterator(begin()); }
  const T& operator[](std::size_t index) const { return items_[checked(index)]; }
  [[nodiscard]] const T& front() const { return (*this)[0]; }
  [[nodiscard]] const T& back() const { return (*this)[size_ - 1]; }

  RELOOP_ALWAYS_INLINE void reserve(std::size_t capacity) {
    if (capacity > capacity_) grow(capacity);
  }

  void move_inline_if_short() {
    if (items_ != inline_items() && size_ <= kInline) *this = List(*this);
  }

  RELOOP_ALWAYS_INLINE T& push_back(T item) {
    if (size_ == capacity_) grow(size() + 1);
    return *new (static_cast<void*>(items_ + size_++)) T(std::move(item));
  }

  // For a condition that follows no pattern: this has no branch on it for the processor to mispredict.
  RELOOP_ALWAYS_INLINE void push_back_if(bool condition, T item) {
    static_assert(std::is_trivially_copyable_v<T>);
    push_back(item);
    size_ -= condition ? 0 : 1;
  }

  // For a large item: filling in its fields where it lies is quicker than copying it there.
  RELOOP_ALWAYS_INLINE T& emplace_back() {
    if (size_ == capacity_) grow(size() + 1);
    return *new (items_ + size_++) T;
  }

  T pop_back() {
    T last = std::move(back());
    truncate(size_ - 1);
    return last;
  }

  // The arguments of `append`, `assign` and `resize` must not lie in this list, since growing moves it.
  template <class Iterator>
  void append(Iterator first, Iterator last) {
    reserve(size() + static_cast<std::size_t>(last - first));
    for (; first != last; ++first, ++size_) new (end()) T(*first);
  }

  template <class Iterator, class = decltype(*std::declval<Iterator>())>
  void assign(Iterator first, Iterator last) {
    clear();
    append(first, last);
  }

  void assign(std::size_t size, const T& fill) {
    clear();
    resize(size, fill);
  }

  void resize(std::size_t size, const T& fill = T{}) {
    if (size <= size_) return truncate(size);
    reserve(size);
    if constexpr (sizeof(T) <= sizeof(std::uint64_t)) {
      std::uninitialized_fill(end(), items_ + size, fill);
    } else {
      // Given a temporary, GCC 12 puts it together anew for each copy, which takes several times as long.
      const T& first = *new (end()) T(fill);
      std::uninitialized_fill(end() + 1, items_ + size, first);
    }
    size_ = static_cast<std::uint32_t>(size);
  }

  // For a caller that writes each item before it reads it. What the list held is lost.
  void resize_for_overwrite(std::size_t size) {
    static_assert(std::is_trivially_copyable_v<T>);
    clear();
    reserve(size);
    size_ = static_cast<std::uint32_t>(size);
  }

  // Keeps the first `size` items.
  void truncate(std::size_t size) {
    std::destroy(items_ + size, end());
    size_ = static_cast<std::uint32_t>(size);
  }

  void clear() { truncate(0); }

  void insert(T* before, T item) {
    const std::ptrdiff_t index = before - items_;
    push_back(std::move(item));
    std::rotate(items_ + index, end() - 1, end());
  }

  void erase(T* first, T* last) {
    if (first != last) truncate(static_cast<std::size_t>(std::move(last, end(), first) - items_));
  }

  // Returns whether any went.
  template <class Test>
  bool erase_if(const Test& is_doomed) {
    static_assert(std::is_trivially_copyable_v<T>);
    std::uint32_t kept = 0;
    for (const T& item : *this) {
      const bool stays = !is_doomed(item);
      items_[kept] = item;  // Copying each item costs less than a branch that follows no pattern.
      kept += stays ? 1 : 0;
    }
    return std::exchange(size_, kept) != kept;
  }

  bool operator==(const List& other) const {
    return std::equal(begin(), end(), other.begin(), other.end(), std::equal_to<>());
  }
  bool operator<(const List& other) const {
    return std::lexicographical_compare(begin(), end(), other.begin(), other.end());
  }

 private:
  struct NoRoom {};
  struct Room {
    alignas(T) std::array<std::byte, sizeof(T) * kInline> bytes;  // NOLINT(bugprone-sizeof-expression)
  };

  T* inline_items() { return kInline == 0 ? nullptr : reinterpret_cast<T*>(&inline_); }

  [[nodiscard]] std::size_t checked(std::size_t index) const {
    RELOOP_ASSERT(index < size_);
    return index;
  }

  [[gnu::noinline, gnu::cold]] void grow(std::size_t least) {
    const std::uint64_t capacity = std::max<std::uint64_t>(least, std::uint64_t{capacity_} * 2 + 2);
    if (capacity > UINT32_MAX) throw std::bad_alloc();
    T* const items = std::allocator<T>().allocate(static_cast<std::size_t>(capacity));
    std::uninitialized_move(begin(), end(), items);
    release();
    items_ = items;
    capacity_ = static_cast<std::uint32_t>(capacity);
  }

  void release() {
    std::destroy(begin(), end());
    if (items_ != inline_items()) std::allocator<T>().deallocate(items_, capacity_);
  }

  // This list must own nothing. The other is left empty.
  void take(List& other) {
    items_ = std::exchange(other.items_, other.inline_items());
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, kInline);
    if (items_ != other.items_) return;
    items_ = inline_items();
    if constexpr (std::is_trivially_copyable_v<T> && sizeof(inline_) <= 64) {
      inline_ = other.inline_;
    } else if constexpr (kInline != 0) {
      std::uninitialized_move_n(other.items_, size_, items_);
      std::destroy_n(other.items_, size_);
    }
  }

  T* items_;
  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = kInline;
  [[no_unique_address]] std::conditional_t<kInline == 0, NoRoom, Room> inline_;
};

// For a pass's stacks and queues, which in most functions stay this short.
template <class T>
using Worklist = List<T, kStackBytes / sizeof(T)>;

// Loads items that will be read in no particular order, as far as they are likely to stay cached. It really
// reads them, since GCC deletes a loop that has nothing in it but __builtin_prefetch.
template <class Items>
void prefetch([[maybe_unused]] const Items& items) {
#ifndef __wasm__
  constexpr std::size_t kCacheLine = 64;
  constexpr std::size_t kMostBytes = std::size_t{256} << 10;
  const std::size_t bytes = std::min(items.size() * sizeof(*items.data()), kMostBytes);
  const auto* const first = reinterpret_cast<const volatile std::byte*>(items.data());
  for (std::size_t offset = 0; offset < bytes; offset += kCacheLine) {
    [[maybe_unused]] const std::byte unused = first[offset];
  }
#endif
}

}  // namespace reloop
