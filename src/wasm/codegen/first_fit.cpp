#include "wasm/codegen/first_fit.h"

#include <algorithm>
#include <bit>

namespace reloop::wasm {

template <class Visit>
void FirstFit::for_each_range(const Request& request, const Visit& visit) const {
  // A parameter that nothing reads has an empty hull, and still holds its argument at the start.
  if (request.must_be_fresh) {
    const Range hull = webs_->hull(request.web);
    visit(Range{0, hull.to == 0 ? 1 : std::max<Position>(hull.from, 1)});
  }
  for (const std::span<const Range> list : webs_->lists(request.web)) {
    for (const Range range : list) visit(range);
  }
}

void FirstFit::number_points(Position end, std::span<const Request> requests) {
  points_before_.assign(end + 2, 0);
  for (const Request& request : requests)
    for_each_range(request, [&](Range range) { points_before_[range.from + 1] = 1; });
  for (Position position = 1; position < points_before_.size(); ++position)
    points_before_[position] += points_before_[position - 1];
  busy_.assign(points_before_.back(), 0);
}

void FirstFit::occupy(const Request& request) {
  for_each_range(request, [&](Range range) {
    for (Mask& busy : points_in(range)) busy |= Mask{1} << request.local;
  });
}

void FirstFit::run(const ir::Body& body, const Webs& webs, Position end, std::span<Request> requests,
                   std::vector<Local>& locals) {
  if (locals.size() >= kLocals || requests.size() == locals.size()) return;
  webs_ = &webs;
  number_points(end, requests);
  queue_.clear();

  for (std::uint32_t i = 0; i < requests.size(); ++i) {
    if (requests[i].local != kNone) {
      occupy(requests[i]);
      continue;
    }
    std::uint32_t length = 0;
    for_each_range(requests[i], [&](Range range) { length += range.to - range.from; });
    queue_.emplace_back(length, webs.hull(requests[i].web).from, i);
  }
  std::sort(queue_.begin(), queue_.end());

  // No more than kLocals webs fit at one point, so only those that find no local can use this up.
  std::int64_t fuel = std::int64_t{2} * kLocals * end;
  for (const auto& [length, start, index] : queue_) {
    Request& request = requests[index];
    Mask busy = 0;
    for_each_range(request, [&](Range range) {
      for (const Mask at_point : points_in(range)) busy |= at_point;
      fuel -= std::ssize(points_in(range));
    });
    if (fuel < 0) return;
    const ir::Type type = webs.type(request.web);
    auto local = static_cast<std::uint32_t>(std::countr_one(busy));
    while (local < locals.size() && ((busy >> local & 1) != 0 || locals[local].type != type)) ++local;
    if (local == kLocals) continue;
    if (local == locals.size()) locals.push_back({type, body[request.web].variable});
    request.local = local;
    occupy(request);
  }
}

}  // namespace reloop::wasm
