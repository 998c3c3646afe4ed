#include "wasm/codegen/webs.h"

#include <algorithm>

namespace reloop::wasm {
namespace {

template <class List>
auto first_ending_after(List& list, ItemIndex position) {
  if (list.empty() || list.back().to <= position) return list.end();
  return std::partition_point(list.begin(), list.end(), [&](Range range) { return range.to <= position; });
}

void insert_range(std::vector<Range>& list, Range range) {
  const auto after = first_ending_after(list, range.from);
  if (after != list.begin() && after[-1].to == range.from) {
    after[-1].to = range.to;
  } else if (after != list.end() && after->from == range.to) {
    after->from = range.from;
  } else {
    list.insert(after, range);
  }
}

}  // namespace

void Webs::reset(const LiveRanges& live, const ir::Body& body) {
  const std::uint32_t value_count = body.value_count();
  live_ = &live;
  sets_used_ = 0;
  links_.resize(value_count);
  for (std::uint32_t index = 0; index < value_count; ++index)
    links_[ir::Value{index}] = {ir::Value{index}, kNone, body[ir::Value{index}].type};
}

Webs::Lists Webs::lists(ir::Value web) const {
  const std::uint32_t set = links_[web].set;
  return set == kNone ? Lists{live_->of(web), {}} : Lists{sets_[set].settled, sets_[set].recent};
}

bool Webs::overlaps(ir::Value web, Range range) const {
  for (const std::span<const Range> list : lists(web)) {
    const auto next = first_ending_after(list, range.from);
    if (next != list.end() && next->from < range.to) return true;
  }
  return false;
}

void Webs::add(ir::Value web, Range range) {
  if (links_[web].set == kNone) {
    if (sets_used_ == sets_.size()) sets_.emplace_back();
    links_[web].set = sets_used_++;
    sets_[links_[web].set].settled.assign(live_->of(web).begin(), live_->of(web).end());
    sets_[links_[web].set].recent.clear();
  }
  constexpr std::size_t kShort = 256;
  auto& [settled, recent] = sets_[links_[web].set];
  const bool is_cheap = settled.size() < kShort || settled[settled.size() - kShort].to <= range.from;
  insert_range(is_cheap ? settled : recent, range);
  if (recent.size() * recent.size() < 16 * settled.size()) return;
  const auto middle = settled.insert(settled.end(), recent.begin(), recent.end());
  std::inplace_merge(settled.begin(), middle, settled.end(),
                     [](Range a, Range b) { return a.from < b.from; });
  recent.clear();
}

bool Webs::try_join(ir::Value a, ir::Value b) {
  a = find(a);
  b = find(b);
  if (a == b) return true;
  if (type(a) != type(b)) return false;
  const auto size = [&](ir::Value web) { return lists(web)[0].size() + lists(web)[1].size(); };
  if (size(a) < size(b)) std::swap(a, b);
  const Lists smaller = lists(b);  // growing sets_ moves vectors, but not their ranges
  for (const std::span<const Range> list : smaller) {
    if (std::any_of(list.begin(), list.end(), [&](Range range) { return overlaps(a, range); })) return false;
  }
  for (const std::span<const Range> list : smaller) {
    for (const Range range : list) add(a, range);
  }
  links_[b].parent = a;
  return true;
}

Range Webs::hull(ir::Value web) const {
  Range hull{kNone, 0};
  for (const std::span<const Range> list : lists(web)) {
    if (!list.empty()) hull = {std::min(hull.from, list.front().from), std::max(hull.to, list.back().to)};
  }
  return hull;
}

}  // namespace reloop::wasm
