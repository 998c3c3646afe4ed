#include "formats/read/position.h"

#include <charconv>

#include "formats/literals.h"
#include "formats/read/fields.h"

namespace reloop::formats {
namespace {

// Takes ":12" off the end of `text`, if something stands before it, and returns the digits.
std::string_view take_last_number(std::string_view& text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || colon == 0) return {};
  const std::string_view digits = text.substr(colon + 1);
  if (!is_digits(digits.substr(digits.starts_with('-') ? 1 : 0))) return {};
  text = text.substr(0, colon);
  return digits;
}

std::uint32_t line_or_column(Json at, std::string_view digits, const char* what) {
  std::uint32_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (number == 0 || number > ir::kMaxLineOrColumn) {
    at.fail("the " + std::string(what) + " of the position " + quote(at.text()) + " must be from 1 to " +
                std::to_string(ir::kMaxLineOrColumn),
            at.text());
  }
  return number;
}

}  // namespace

std::optional<WrittenPosition> parse_position(Json item) {
  Json at;
  read_fields(item, "a position", {{"at", &at}});
  if (required(at, item, "a position", "at").is(JsonKind::Null)) return std::nullopt;
  std::string_view file = at.string();
  const std::string_view last = take_last_number(file);
  if (last.empty())
    at.fail("a position is 'FILE:LINE' or 'FILE:LINE:COLUMN', not " + quote(at.text()), at.text());
  const std::string_view before = take_last_number(file);
  if (file.find('\0') != std::string_view::npos) at.fail("the name of a file cannot hold a zero byte");
  if (before.empty()) return WrittenPosition{file, line_or_column(at, last, "line")};
  return WrittenPosition{file, line_or_column(at, before, "line"), line_or_column(at, last, "column")};
}

std::vector<Json> lines_of(Json code) {
  std::vector<Json> lines;
  for (const Json item : code.items()) {
    if (!is_position(item)) lines.push_back(item);
  }
  return lines;
}

std::string item_text(Json item) {
  if (!is_position(item)) return std::string(item.text());
  const Json at = item.find("at");
  return "@ " + std::string(at.is(JsonKind::Null) ? "nowhere" : at.text());
}

}  // namespace reloop::formats
