#include "ir/positions.h"

#include "support/table.h"

namespace reloop::ir {

std::uint32_t Positions::add_file(std::string_view path) {
  if (last_file_ != kNone && files_[last_file_].path == path) return last_file_;
  auto found = file_numbers_.find(path);
  if (found == file_numbers_.end()) {
    found = file_numbers_.emplace(path, size_of(files_)).first;
    files_.push_back({std::string(path)});
  }
  return last_file_ = found->second;
}

Position& Positions::slot_of(const Place& place) {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  std::uint64_t hash = 0;
  for (const std::uint32_t part : {place.file, place.line, place.column, place.name})
    hash = ((hash ^ hash >> 32) + part) * kGoldenRatio;
  for (auto at = static_cast<std::size_t>(hash >> 32);; ++at) {
    Position& slot = slots_[at & (slots_.size() - 1)];
    if (slot == Position::None || (*this)[slot] == place) return slot;
  }
}

Position Positions::add(const Place& place) {
  if (2 * places_.size() >= slots_.size()) {
    slots_.assign(slots_.empty() ? 64 : 4 * slots_.size(), Position::None);
    for (std::uint32_t known = 0; known < places_.size(); ++known) slot_of(places_[known]) = Position{known};
  }
  Position& slot = slot_of(place);
  if (slot == Position::None) {
    slot = Position{size_of(places_)};
    places_.push_back(place);
  }
  return slot;
}

std::string Positions::spell(Position position) const {
  const Place& place = (*this)[position];
  const std::string& path = files_[place.file].path;
  const std::string line = path + ":" + std::to_string(place.line);
  if (place.column != 0) return line + ":" + std::to_string(place.column);
  // Without a column, the end of a path such as "disk:2" would be read as the line.
  const std::size_t last_other = path.find_last_not_of("0123456789");
  const bool ends_like_line =
      last_other != std::string::npos && last_other + 1 < path.size() && path[last_other] == ':';
  return ends_like_line ? line + ":1" : line;
}

}  // namespace reloop::ir
