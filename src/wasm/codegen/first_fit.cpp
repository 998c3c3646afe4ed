#include "wasm/codegen/first_fit.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace reloop::wasm {

void FirstFit::gather_ranges(const Webs& webs, std::span<const Request> requests) {
  ranges_.clear();
  first_range_.assign(1, 0);
  queue_.clear();
  for (std::uint32_t i = 0; i < requests.size(); ++i) {
    const Range hull = webs.hull(requests[i].web);
    // A parameter that nothing reads has an empty hull, and still holds its argument at the start.
    if (requests[i].must_be_fresh)
      ranges_.push_back({0, hull.to == 0 ? 1 : std::max<ItemIndex>(hull.from, 1)});
    for (const std::span<const Range> list : webs.lists(requests[i].web))
      ranges_.append(list.begin(), list.end());
    first_range_.push_back(size_of(ranges_));
    std::uint32_t length = 0;
    for (const Range range : ranges_of(i)) length += range.to - range.from;
    if (requests[i].local == kNone) queue_.emplace_back(std::uint64_t{length} << 32 | hull.from, i);
  }
  std::sort(queue_.begin(), queue_.end());
}

void FirstFit::number_points(ItemIndex end) {
  points_before_.assign(end + 2, 0);
  for (const Range range : ranges_) points_before_[range.from + 1] = 1;
  std::partial_sum(points_before_.begin(), points_before_.end(), points_before_.begin());
  busy_.assign(points_before_.back(), 0);
}

void FirstFit::occupy(std::uint32_t request, std::uint32_t local) {
  for (const Range range : ranges_of(request)) {
    for (Mask& busy : points_in(range)) busy |= Mask{1} << local;
  }
}

void FirstFit::run(const ir::Body& body, const Webs& webs, ItemIndex end, std::span<Request> requests,
                   std::vector<Local>& locals) {
  if (locals.size() >= kLocals || requests.size() == locals.size()) return;
  gather_ranges(webs, requests);
  number_points(end);
  for (std::uint32_t param = 0; param < locals.size(); ++param) occupy(param, param);

  // No more than kLocals webs fit at one point, so only those that find no local can use this up.
  std::int64_t fuel = std::int64_t{2} * kLocals * end;
  for (const auto& [rank, index] : queue_) {
    Request& request = requests[index];
    Mask busy = 0;
    for (const Range range : ranges_of(index)) {
      for (const Mask at_point : points_in(range)) busy |= at_point;
      fuel -= std::ssize(points_in(range));
    }
    if (fuel < 0) return;
    const ir::Type type = webs.type(request.web);
    auto local = static_cast<std::uint32_t>(std::countr_one(busy));
    while (local < locals.size() && ((busy >> local & 1) != 0 || locals[local].type != type)) ++local;
    if (local == kLocals) continue;
    if (local == locals.size()) locals.push_back({type, body[request.web].variable});
    request.local = local;
    occupy(index, local);
  }
}

}  // namespace reloop::wasm
