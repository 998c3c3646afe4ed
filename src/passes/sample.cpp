#include "passes/sample.h"

#include <unordered_set>

namespace reloop::passes {
namespace {

// It takes one size in eight, spread evenly. Functions that are alike have one size, and must get the same
// passes, or they would no longer merge, nor compress together.
bool is_sampled(std::uint32_t size) {
  constexpr std::uint32_t kGoldenRatio = 0x9e3779b9;
  return size * kGoldenRatio > UINT32_MAX / 8 * 7;
}

}  // namespace

void choose_sample(std::span<BodyMemo> memos) {
  constexpr std::size_t kLeastSizes = 12;
  std::unordered_set<std::uint32_t> sizes;
  for (const BodyMemo& memo : memos) {
    if (is_sampled(memo.survey.size)) sizes.insert(memo.survey.size);
  }
  if (sizes.size() < kLeastSizes) return;
  for (BodyMemo& memo : memos)
    memo.role = is_sampled(memo.survey.size) ? SampleRole::Leads : SampleRole::Follows;
}

// An edit saves a byte or two, and a unit of size is about four bytes. So a pass that is left out would have
// saved two bytes in a thousand. The sample says little of a body that outweighs it.
bool SampleYield::spares(std::uint32_t size) const {
  constexpr std::uint64_t kSizePerEdit = 200;
  return size < size_ && edits_ * kSizePerEdit < size_;
}

}  // namespace reloop::passes
