#include "structure/ownership.h"

#include <algorithm>

namespace reloop::structure {
namespace {

constexpr graph::Node kUnreached = kNone - 1;

}  // namespace

Ownership::Ownership(const Regions& regions, const Recorder& recorder)
    : regions_(regions), recorder_(recorder), owner_(regions.graph.size(), kUnreached) {}

void Ownership::flood(std::span<const graph::Node> entries) {
  for (const graph::Node node : reached_) owner_[node] = kUnreached;
  region_ = regions_.region_of[entries.front()];
  reached_.assign(entries.begin(), entries.end());
  for (const graph::Node entry : entries) owner_[entry] = entry;
  record_wave(0);

  for (std::size_t next = 0; next < reached_.size();) {
    const std::size_t wave_end = reached_.size();
    for (; next < wave_end; ++next) spread(reached_[next]);
    record_wave(wave_end);
    for (const graph::Node node : contested_) invalidate(node);
    contested_.clear();
  }
}

void Ownership::spread(graph::Node node) {
  if (owner_[node] == kNone) return;
  for (const graph::Node to : regions_.graph.successors(node)) {
    if (!regions_.leads_into(region_, to) || owner_[to] == owner_[node]) continue;
    if (owner_[to] == kUnreached) {
      owner_[to] = owner_[node];
      reached_.push_back(to);
    } else {
      contested_.push_back(to);
    }
  }
}

void Ownership::invalidate(graph::Node node) {
  if (owner_[node] == kNone) return;
  owner_[node] = kNone;
  invalidated_.assign(1, node);
  for (std::size_t i = 0; i < invalidated_.size(); ++i) {
    for (const graph::Node to : regions_.graph.successors(invalidated_[i])) {
      if (!regions_.leads_into(region_, to) || owner_[to] == kNone) continue;
      if (owner_[to] == kUnreached) reached_.push_back(to);
      owner_[to] = kNone;
      invalidated_.push_back(to);
    }
  }
  recorder_.event(EventKind::Invalidate, node, invalidated_);
}

// The nodes of one owner are adjacent in a wave, because they were in the wave before.
void Ownership::record_wave(std::size_t first) {
  if (!recorder_.wants_events()) return;
  for (auto from = reached_.begin() + static_cast<std::ptrdiff_t>(first); from != reached_.end();) {
    const auto to =
        std::find_if(from, reached_.end(), [&](graph::Node node) { return owner_[node] != owner_[*from]; });
    recorder_.event(EventKind::Own, owner_[*from], {&*from, static_cast<std::size_t>(to - from)});
    from = to;
  }
}

}  // namespace reloop::structure
