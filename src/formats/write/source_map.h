// Writes a source map, version 3, for a module or for JavaScript.
#pragma once

#include <string>

#include "ir/positions.h"

namespace reloop::formats {

class SourceMapWriter {
 public:
  explicit SourceMapWriter(const ir::Positions& positions) : positions_(positions) {}

  // From this line and column of the output on, both counted from 0, the code has this position, which may be
  // None. Call it in the order of the output. A module is one line, whose columns are its bytes; a column of
  // JavaScript is a UTF-16 code unit.
  void add(std::uint32_t line, std::uint32_t column, ir::Position position);

  [[nodiscard]] std::string json() const;

 private:
  void add_difference(std::uint32_t& previous, std::uint32_t value);

  const ir::Positions& positions_;
  std::string mappings_;
  std::uint32_t line_ = 0;
  std::uint32_t column_ = 0;
  ir::Place last_{.file = 0, .line = 0, .column = 0, .name = 0};  // as the map counts, from 0
};

}  // namespace reloop::formats
