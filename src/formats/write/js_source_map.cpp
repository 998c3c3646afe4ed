#include "formats/write/js_source_map.h"

#include "formats/read/position.h"
#include "formats/write/source_map.h"

namespace reloop::formats {
namespace {

// Counts lines and columns as JavaScript does, the columns in UTF-16 code units.
struct JsCursor {
  std::string_view text;
  std::size_t offset = 0;
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  // Moves to `end`, or only to the start of the next line if that comes first.
  void advance(std::size_t end) {
    while (offset < end) {
      const auto byte = static_cast<unsigned char>(text[offset++]);
      const std::string_view passed = text.substr(0, offset);
      const bool ends_line = byte == '\n' || (byte == '\r' && !text.substr(offset).starts_with('\n')) ||
                             passed.ends_with("\u2028") || passed.ends_with("\u2029");
      if (ends_line) {
        ++line;
        column = 0;
        return;
      }
      const bool continues_character = (byte & 0xc0) == 0x80;
      if (!continues_character) column += byte >= 0xf0 ? 2 : 1;
    }
  }
};

}  // namespace

std::string js_source_map(std::string_view text, std::span<const JsOutput::Mark> marks) {
  ir::Positions positions;
  SourceMapWriter map(positions);
  JsCursor cursor{text};
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const std::optional<WrittenPosition> written = marks[i].at ? parse_position(marks[i].at) : std::nullopt;
    if (!written) continue;
    while (cursor.offset < marks[i].offset) cursor.advance(marks[i].offset);
    const ir::Position position = written->add_to(positions);
    const std::size_t end = marks[i].offset + marks[i].size;
    while (cursor.offset < end) {
      map.add(cursor.line, cursor.column, position);
      cursor.advance(end);
    }
    const bool next_adjoins = i + 1 < marks.size() && marks[i + 1].offset == end && marks[i + 1].at &&
                              parse_position(marks[i + 1].at);
    if (!next_adjoins && marks[i].size != 0) map.add(cursor.line, cursor.column, ir::Position::None);
  }
  // Node gives a map's last entry the position before it if it has none, so that entry must cover no code.
  while (cursor.offset < text.size()) cursor.advance(text.size());
  if (!positions.empty()) map.add(cursor.line, cursor.column, ir::Position::None);
  return map.json();
}

}  // namespace reloop::formats
