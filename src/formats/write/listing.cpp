#include "formats/write/listing.h"

#include <algorithm>

#include "formats/json_text.h"
#include "support/failure.h"

namespace reloop::formats {

Listing::Listing(std::string_view analysis, bool as_json, std::uint32_t max_bytes)
    : as_json_(as_json), max_bytes_(max_bytes) {
  if (as_json_) text_ = "{\"analysis\": " + json_string(analysis) + ", \"functions\": [";
}

// Ends the item, or the function too, and separates it from the next.
void Listing::close(int depth) {
  if (as_json_) {
    if (depth_ == 2) text_ += '}';
    if (depth_ >= 1 && depth < 2) text_ += "]}";
    if (depth_ >= depth && depth > 0) text_ += ',';
  }
  if (!text_.empty()) text_ += '\n';
  depth_ = depth;
}

// In text, a name that could be taken for punctuation or for a command to the terminal is quoted.
void Listing::write_name(std::string_view name) {
  const bool is_plain = !name.empty() && name != "-" && name.find("->") == std::string_view::npos &&
                        std::none_of(name.begin(), name.end(), [](unsigned char c) {
                          return c < ' ' || c == ',' || c == '"' || c == 0x7f;
                        });
  text_ += as_json_ || !is_plain ? json_string(name) : name;
}

template <class Item, class Write>
void Listing::write_list(const std::vector<Item>& items, const Write& write) {
  text_ += as_json_ ? "[" : items.empty() ? "-" : "";
  for (const Item& item : items) {
    if (&item != items.data()) text_ += ", ";
    write(item);
  }
  if (as_json_) text_ += ']';
}

void Listing::begin_function(std::string_view name, std::string_view items, const Names& unreachable) {
  close(1);
  text_ += as_json_ ? "{\"name\": " : "function ";
  write_name(name);
  if (as_json_ || !unreachable.empty()) {
    text_ += as_json_ ? ", \"unreachable\": " : "\n  unreachable: ";
    write_list(unreachable, [this](const std::string& block) { write_name(block); });
  }
  if (as_json_) text_ += ", " + json_string(items) + ": [";
}

void Listing::begin_item(std::string_view id) {
  close(2);
  text_ += as_json_ ? "  {\"id\": " : "  ";
  write_name(id);
}

void Listing::check_room(std::uint64_t bytes) const {
  if (text_.size() + bytes <= max_bytes_) return;
  fail("too large to list: the output would pass the limit of " + std::to_string(max_bytes_) +
       " bytes; raise it with --max-listing-bytes");
}

void Listing::begin_field(std::string_view key) {
  check_room(0);
  if (as_json_) {
    text_ += ", " + json_string(key) + ": ";
    return;
  }
  std::string label(key);
  std::replace(label.begin(), label.end(), '_', ' ');
  label += ':';
  label.resize(std::max<std::size_t>(label.size() + 1, 6), ' ');
  text_ += "\n    " + label;
}

void Listing::add_number(std::string_view key, std::uint32_t number) {
  begin_field(key);
  text_ += std::to_string(number);
}

void Listing::add_name(std::string_view key, const std::optional<std::string>& name) {
  begin_field(key);
  if (name) {
    write_name(*name);
  } else {
    text_ += as_json_ ? "null" : "-";
  }
}

void Listing::add_names(std::string_view key, const Names& names) {
  begin_field(key);
  write_list(names, [this](const std::string& name) { write_name(name); });
}

void Listing::add_edges(std::string_view key, const Edges& edges) {
  begin_field(key);
  write_list(edges, [this](const auto& edge) {
    text_ += as_json_ ? "[" : "";
    write_name(edge.first);
    text_ += as_json_ ? ", " : " -> ";
    write_name(edge.second);
    text_ += as_json_ ? "]" : "";
  });
}

void Listing::add_sentence(std::string_view key, std::string_view text) {
  begin_field(key);
  text_ += as_json_ ? json_string(text) : text;
}

std::string Listing::finish() {
  close(0);
  if (as_json_) text_ += "]}\n";
  return std::move(text_);
}

}  // namespace reloop::formats
