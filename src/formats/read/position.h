// The items of a block's `code` that are no lines: {"at": "src/sum.c:12:5"}, and {"at": null} for no place.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "formats/read/json.h"
#include "ir/positions.h"

namespace reloop::formats {

struct WrittenPosition {
  std::string_view file;
  std::uint32_t line = 1;
  std::uint32_t column = 0;  // 0 if it is left out

  [[nodiscard]] ir::Position add_to(ir::Positions& positions) const {
    return positions.add({positions.add_file(file), line, column});
  }
};

inline bool is_position(Json item) { return item.is(JsonKind::Object); }

// Nothing for {"at": null}. Throws a Failure for an item that is malformed.
std::optional<WrittenPosition> parse_position(Json item);

// The items of `code` that are lines.
std::vector<Json> lines_of(Json code);

// An item of `code` for a person to read: a line as it is, and a position as "@ src/sum.c:12:5".
std::string item_text(Json item);

}  // namespace reloop::formats
