#include "formats/read/position.h"

#include "formats/read/fields.h"

namespace reloop::formats {
namespace {

// Takes ":12" off the end of `text`, if something stands before it. A number that is negative or far too
// large comes back as 0.
std::optional<std::uint64_t> take_last_number(std::string_view& text) {
  constexpr std::uint64_t kMostScale = 1'000'000'000;
  std::uint64_t number = 0;
  bool is_in_range = true;
  std::size_t start = text.size();
  for (std::uint64_t scale = 1; start > 0 && text[start - 1] >= '0' && text[start - 1] <= '9'; --start) {
    const auto digit = static_cast<std::uint64_t>(text[start - 1] - '0');
    is_in_range &= digit == 0 || scale <= kMostScale;
    number += digit * scale;
    if (scale <= kMostScale) scale *= 10;
  }
  if (start == text.size() || start < 2) return std::nullopt;
  const bool is_negative = text[start - 1] == '-';
  const std::size_t colon = start - (is_negative ? 2 : 1);
  if (colon == 0 || text[colon] != ':') return std::nullopt;
  text.remove_suffix(text.size() - colon);
  return is_in_range && !is_negative ? number : 0;
}

std::uint32_t line_or_column(Json at, std::uint64_t number, const char* what) {
  if (number == 0 || number > ir::kMaxLineOrColumn) {
    at.fail("the " + std::string(what) + " of the position " + quote(at.text()) + " must be from 1 to " +
                std::to_string(ir::kMaxLineOrColumn),
            at.text());
  }
  return static_cast<std::uint32_t>(number);
}

}  // namespace

std::optional<WrittenPosition> parse_position(Json item) {
  Json at;
  read_fields(item, "a position", {{"at", &at}});
  if (required(at, item, "a position", "at").is(JsonKind::Null)) return std::nullopt;
  std::string_view file = at.string();
  const std::optional<std::uint64_t> last = take_last_number(file);
  if (!last) at.fail("a position is 'FILE:LINE' or 'FILE:LINE:COLUMN', not " + quote(at.text()), at.text());
  const std::optional<std::uint64_t> before = take_last_number(file);
  if (file.find('\0') != std::string_view::npos) at.fail("the name of a file cannot hold a zero byte");
  if (!before) return WrittenPosition{file, line_or_column(at, *last, "line")};
  return WrittenPosition{file, line_or_column(at, *before, "line"), line_or_column(at, *last, "column")};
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
