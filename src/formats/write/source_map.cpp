#include "formats/write/source_map.h"

#include <algorithm>
#include <utility>

#include "formats/json_text.h"

namespace reloop::formats {

// A number has its sign in the lowest bit, and goes five bits to a digit, the lowest first.
void SourceMapWriter::add_difference(std::uint32_t& previous, std::uint32_t value) {
  const std::uint32_t old = std::exchange(previous, value);
  std::uint64_t bits = value >= old ? std::uint64_t{value - old} << 1 : std::uint64_t{old - value} << 1 | 1;
  for (; bits >= 32; bits >>= 5) mappings_ += kBase64Digits[32 | (bits & 31)];
  mappings_ += kBase64Digits[bits];
}

void SourceMapWriter::add(std::uint32_t line, std::uint32_t column, ir::Position position) {
  if (line > line_) {
    mappings_.append(line - line_, ';');
    line_ = line;
    column_ = 0;
  } else if (!mappings_.empty()) {
    mappings_ += ',';
  }
  add_difference(column_, column);
  if (position == ir::Position::None) return;
  const ir::Place& place = positions_[position];
  add_difference(last_.file, place.file);
  add_difference(last_.line, place.line - 1);
  add_difference(last_.column, std::max(place.column, 1U) - 1);
  if (place.name != kNone) add_difference(last_.name, place.name);
}

std::string SourceMapWriter::json() const {
  JsonList sources, contents, ignored, names, map;
  bool has_content = false;
  for (std::size_t i = 0; i < positions_.files().size(); ++i) {
    const ir::SourceFile& file = positions_.files()[i];
    sources.add(json_string(file.path));
    contents.add(file.content ? json_string(*file.content) : "null");
    has_content |= file.content.has_value();
    if (file.is_ignored) ignored.add(std::to_string(i));
  }
  for (const std::string& name : positions_.names) names.add(json_string(name));
  map.add_number("version", 3).add("sources", sources.array());
  if (has_content) map.add("sourcesContent", contents.array());
  if (!ignored.empty()) map.add("ignoreList", ignored.array());
  return map.add("names", names.array()).add("mappings", '"' + mappings_ + '"').object() + "\n";
}

}  // namespace reloop::formats
