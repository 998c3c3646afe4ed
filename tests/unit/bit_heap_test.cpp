// BitHeap against std::set, at sizes on both sides of each further level.
#include "support/bit_heap.h"

#include <doctest/doctest.h>

#include <random>
#include <set>

namespace reloop {
namespace {

TEST_CASE("a heap of bits gives up its numbers as a set would") {
  std::mt19937 random(1);
  BitHeap heap;
  for (const std::uint32_t size : {300'000U, 1U, 63U, 64U, 65U, 4031U, 4032U, 4096U, 4097U}) {
    heap.reset(size);
    std::set<std::uint32_t> set;
    for (int step = 0; step < 2000; ++step) {
      REQUIRE(heap.empty() == set.empty());
      if (!set.empty() && random() % 3 == 0) {
        REQUIRE(heap.pop_greatest() == set.extract(*set.rbegin()).value());
        continue;
      }
      const std::uint32_t number = step % 100 == 0 ? size - 1 : random() % size;
      heap.insert(number);
      set.insert(number);
    }
  }
}

}  // namespace
}  // namespace reloop
