// Reads a fuzzer's bytes as a series of decisions. Once they run out every decision is the first and
// plainest, so a shorter input is a simpler case, and libFuzzer can minimise one.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>
#include <string>
#include <string_view>

namespace reloop::fuzz {

class Choices {
 public:
  explicit Choices(std::string_view bytes) : bytes_(bytes) {}

  std::uint32_t below(std::size_t limit) {
    std::uint32_t number = byte();
    if (limit > 256) number |= byte() << 8;
    return limit == 0 ? 0 : number % limit;
  }

  bool chance(unsigned percent) { return (255 - byte()) * 100 < percent * 256; }

  template <class List>
  auto pick(const List& list) {
    return std::data(list)[below(std::size(list))];
  }

  template <class T>
  T pick(std::initializer_list<T> list) {
    return list.begin()[below(list.size())];
  }

 private:
  std::uint32_t byte() {
    if (bytes_.empty()) return 0;
    const auto first = static_cast<unsigned char>(bytes_.front());
    bytes_.remove_prefix(1);
    return first;
  }

  std::string_view bytes_;
};

inline std::string random_bytes(std::uint64_t seed, std::size_t count) {
  std::mt19937_64 random(seed);
  std::string bytes(count, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

}  // namespace reloop::fuzz
