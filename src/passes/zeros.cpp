// Leaves runs of zeros out of the data of a memory that starts as zeros: one that the module defines itself,
// and whose segments are all at known places, apart from each other.
#include <algorithm>

#include "passes/helpers/declarations.h"
#include "passes/passes.h"

namespace reloop::passes {
namespace {

std::vector<bool> find_zeroed_memories(const ir::Module& module) {
  std::vector<bool> is_zeroed;
  is_zeroed.reserve(module.memories.size());
  for (const ir::Memory& memory : module.memories) is_zeroed.push_back(!memory.import);
  std::vector<std::array<std::uint64_t, 3>> spans;  // memory, start and end
  for (const ir::DataSegment& segment : module.data) {
    if (segment.mode != ir::SegmentMode::Active) continue;
    const std::optional<std::uint64_t> start = fixed_offset(module, segment);
    if (!start) is_zeroed[segment.memory] = false;
    if (start && !segment.bytes.empty())
      spans.push_back({segment.memory, *start, *start + segment.bytes.size()});
  }
  std::sort(spans.begin(), spans.end());
  for (std::size_t i = 1; i < spans.size(); ++i) {
    if (spans[i][0] == spans[i - 1][0] && spans[i][1] < spans[i - 1][2]) is_zeroed[spans[i][0]] = false;
  }
  return is_zeroed;
}

// The parts of `bytes` that are left without the zeros at its ends and up to `most_cuts` runs within it.
std::vector<std::string_view> cut_out_zeros(std::string_view bytes, std::size_t shortest_run,
                                            std::size_t most_cuts) {
  const std::string run(shortest_run, '\0');
  std::vector<std::string_view> parts;
  bytes = bytes.substr(0, bytes.find_last_not_of('\0') + 1);
  while (!bytes.empty()) {
    bytes.remove_prefix(bytes.find_first_not_of('\0'));
    parts.push_back(bytes.substr(0, parts.size() < most_cuts ? bytes.find(run) : bytes.size()));
    bytes.remove_prefix(parts.back().size());
  }
  return parts;
}

}  // namespace

void remove_zeros(const ModuleContext& context) {
  // A further segment takes about 10 bytes that do not compress, while zeros compress to almost nothing.
  const std::size_t shortest_run = context.goal == Goal::Bytes || context.goal == Goal::Named ? 11 : 64;
  constexpr std::size_t kMostSegments = 50'000;  // Engines allow 100,000.
  std::vector<ir::DataSegment>& data = context.module.data;
  std::vector<bool> is_zeroed = find_zeroed_memories(context.module);
  // The layout may take what lies behind the segments of the first memory.
  if (context.awaits_layout && !is_zeroed.empty()) is_zeroed[0] = false;
  // The first part keeps the segment's index, which code may name.
  for (std::size_t i = 0, count = data.size(); i < count; ++i) {
    if (data[i].mode != ir::SegmentMode::Active || !is_zeroed[data[i].memory]) continue;
    const std::string bytes = std::exchange(data[i].bytes, {});
    ir::DataSegment part = data[i];
    const ir::Operation start = part.offset[0];
    part.name.clear();
    const std::vector<std::string_view> parts =
        cut_out_zeros(bytes, shortest_run, kMostSegments - std::min(data.size(), kMostSegments));
    for (const std::string_view& text : parts) {
      ir::DataSegment& segment = &text == parts.data() ? data[i] : data.emplace_back(part);
      segment.offset = {ir::Operation::of_bits(start.op, start.bits() + (text.data() - bytes.data()))};
      segment.bytes = text;
    }
  }
}

}  // namespace reloop::passes
