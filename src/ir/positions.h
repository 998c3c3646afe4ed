// Places in the source that a module was compiled from. Bodies refer to them by number: see Body::position.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reloop/engine.h"

namespace reloop::ir {

// Names a Place in a module's Positions. Equal places have one number.
enum class Position : std::uint32_t { None = kNone };

// Code that stands for code from two places has neither's position.
inline Position common_position(Position a, Position b) { return a == b ? a : Position::None; }

// Readers of source maps hold a line or a column in a signed 32-bit integer.
inline constexpr std::uint32_t kMaxLineOrColumn = INT32_MAX;

struct Place {
  std::uint32_t file = 0;
  std::uint32_t line = 1;      // from 1
  std::uint32_t column = 0;    // from 1; 0 if it is not known
  std::uint32_t name = kNone;  // in Positions::names

  bool operator==(const Place&) const = default;
};

struct SourceFile {
  std::string path;
  // What a source map may say of it besides.
  std::optional<std::string> content;
  bool is_ignored = false;  // Debuggers step over it.
};

class Positions {
 public:
  std::vector<std::string> names;  // those that a source map attaches to places

  [[nodiscard]] bool empty() const { return places_.empty(); }
  const Place& operator[](Position position) const { return places_[static_cast<std::uint32_t>(position)]; }
  [[nodiscard]] const std::vector<SourceFile>& files() const { return files_; }
  SourceFile& file(std::uint32_t file) { return files_[file]; }

  // These return the number that an equal one has already, if there is one.
  std::uint32_t add_file(std::string_view path);
  Position add(const Place& place);

  // As "src/sum.c:12:5", which formats::parse_position reads back.
  [[nodiscard]] std::string spell(Position position) const;

 private:
  Position& slot_of(const Place& place);

  std::vector<SourceFile> files_;
  std::map<std::string, std::uint32_t, std::less<>> file_numbers_;
  std::uint32_t last_file_ = kNone;  // Nearly every position is in the file of the one before it.
  std::vector<Place> places_;
  std::vector<Position> slots_;  // a hash set with open addressing
};

// From this offset on, up to that of the next mark, code has this position.
struct Mark {
  std::uint32_t offset;
  Position position;
};

// What a source map or a line table says of a binary module.
struct MarkedOffsets {
  Positions positions;
  std::vector<Mark> marks;  // in order. Of several at one offset, the last counts
};

}  // namespace reloop::ir
