#include "formats/read/names.h"

#include <algorithm>
#include <array>
#include <utility>

#include "support/table.h"

namespace reloop::formats {
namespace {

constexpr std::size_t kLongestGuess = 48;

// Insertions, deletions, replacements and swaps of neighbours count one each. Case does not count.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::array<std::array<std::uint8_t, kLongestGuess + 1>, 3> rows{};
  for (std::size_t i = 0; i <= a.size(); ++i) {
    auto& row = rows[i % 3];
    const auto& above = rows[(i + 2) % 3];
    for (std::size_t j = 0; j <= b.size(); ++j) {
      int best = static_cast<int>(i + j);
      if (i > 0 && j > 0) {
        const int change = (a[i - 1] | 0x20) == (b[j - 1] | 0x20) ? 0 : 1;
        best = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + change});
      }
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        best = std::min(best, rows[(i + 1) % 3][j - 2] + 1);
      row[j] = static_cast<std::uint8_t>(best);
    }
  }
  return rows[a.size() % 3][b.size()];
}

}  // namespace

bool NameIndex::add(std::string_view name) {
  if (names_.size() * 2 >= slots_.size()) {
    std::size_t capacity = 64;
    while (capacity <= names_.size() * 3) capacity *= 2;
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(capacity))) {
      if (slot.number != kNone) slots_[slot_of(names_[slot.number], slot.hash)] = slot;
    }
  }
  const std::uint32_t hash = hash_of(name);
  Slot& slot = slots_[slot_of(name, hash)];
  if (slot.number != kNone) return false;
  slot = {hash, size_of(names_)};
  names_.push_back(name);
  return true;
}

void NameIndex::clear() {
  slots_.clear();
  names_.clear();
}

std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates) {
  constexpr std::size_t kMostCandidates = 50'000;
  std::string_view best;
  if (word.size() > kLongestGuess) return best;
  std::size_t limit = std::min<std::size_t>(word.size() / 3, 2) + 1;
  for (const std::string_view candidate : candidates.first(std::min(candidates.size(), kMostCandidates))) {
    const std::size_t gap = std::max(word.size(), candidate.size()) - std::min(word.size(), candidate.size());
    if (gap >= limit || candidate.size() > kLongestGuess || candidate == word) continue;
    const std::size_t distance = edit_distance(word, candidate);
    if (distance < limit) limit = distance, best = candidate;
  }
  return best;
}

}  // namespace reloop::formats
