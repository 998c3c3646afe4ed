// Writes the same facts as indented text or as JSON: for each function, a list of items with named fields.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace reloop::formats {

class Listing {
 public:
  using Names = std::vector<std::string>;
  using Edges = std::vector<std::pair<std::string, std::string>>;

  Listing(std::string_view analysis, bool as_json, std::uint32_t max_bytes);

  // `items` is the JSON key of the function's list.
  void begin_function(std::string_view name, std::string_view items, const Names& unreachable);
  void begin_item(std::string_view id);

  void add_number(std::string_view key, std::uint32_t number);
  void add_name(std::string_view key, const std::optional<std::string>& name);
  void add_names(std::string_view key, const Names& names);
  void add_edges(std::string_view key, const Edges& edges);
  // A sentence whose names are already quoted.
  void add_sentence(std::string_view key, std::string_view text);

  // Throws a Failure if `bytes` more would pass the limit.
  void check_room(std::uint64_t bytes) const;
  [[nodiscard]] std::uint32_t max_bytes() const { return max_bytes_; }

  std::string finish();

 private:
  void begin_field(std::string_view key);
  void close(int depth);
  void write_name(std::string_view name);
  template <class Item, class Write>
  void write_list(const std::vector<Item>& items, const Write& write);

  bool as_json_;
  std::uint32_t max_bytes_;
  int depth_ = 0;  // 1 in a function, 2 in an item
  std::string text_;
};

}  // namespace reloop::formats
