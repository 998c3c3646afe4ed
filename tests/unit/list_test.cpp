// List against std::vector, on random edits that cross the edge of its inline room.
#include "support/list.h"

#include <doctest/doctest.h>

#include <random>
#include <string>
#include <vector>

namespace reloop {
namespace {

template <class T, class Make>
void edit_alike(const Make& make) {
  std::mt19937 random(1);
  std::array<List<T, 3>, 2> lists;
  std::array<std::vector<T>, 2> vectors;
  for (int step = 0; step < 5000; ++step) {
    const std::size_t side = random() % 2;
    List<T, 3>& list = lists[side];
    std::vector<T>& vector = vectors[side];
    const T item = make(step);
    const std::size_t at = random() % (vector.size() + 1);
    switch (random() % 9) {
      case 0: list.push_back(item), vector.push_back(item); break;
      case 1: list.insert(list.begin() + at, item), vector.insert(vector.begin() + at, item); break;
      case 2:
        list.erase(list.begin(), list.begin() + at), vector.erase(vector.begin(), vector.begin() + at);
        break;
      case 3: list.resize(step % 8, item), vector.resize(step % 8, item); break;
      case 4: list = lists[1 - side], vector = vectors[1 - side]; break;
      case 5: list = std::move(lists[1 - side]), vector = std::exchange(vectors[1 - side], {}); break;
      case 6: std::swap(list, lists[0]), std::swap(vector, vectors[0]); break;
      case 7: list.move_inline_if_short(); break;
      default:
        if (at < vector.size()) list.push_back(list[at]), vector.push_back(vector[at]);
    }
    for (const std::size_t i : {0, 1})
      REQUIRE(std::vector<T>(lists[i].begin(), lists[i].end()) == vectors[i]);
  }
}

TEST_CASE("a list holds what a vector would") {
  edit_alike<int>([](int step) { return step; });
  edit_alike<std::string>([](int step) { return std::string(step % 40, 'x'); });
}

TEST_CASE("a list keeps and drops items by a test") {
  List<int, 2> list;
  for (int i = 0; i < 10; ++i) {
    if (i % 3 != 0) list.push_back(i);
  }
  CHECK(list == List<int, 2>{1, 2, 4, 5, 7, 8});
  CHECK(list.erase_if([](int i) { return i % 2 == 0; }));
  CHECK(!list.erase_if([](int i) { return i > 7; }));
  CHECK(list == List<int, 2>{1, 5, 7});
}

}  // namespace
}  // namespace reloop
