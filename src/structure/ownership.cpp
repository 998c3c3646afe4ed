#include "structure/ownership.h"

#include <algorithm>

namespace reloop::structure {
namespace {

constexpr Node kUnreached{kNone - 1};

}  // namespace

Ownership::Ownership(const Parts& parts, const Recorder& recorder)
    : parts_(parts), recorder_(recorder), owner_(parts.flow.nodes().size(), kUnreached) {}

void Ownership::find_owners(std::span<const Node> entries) {
  for (const Node node : reached_) owner_[node] = kUnreached;
  part_ = parts_.part_of[entries.front()];
  reached_.assign(entries.begin(), entries.end());
  for (const Node entry : entries) owner_[entry] = entry;
  record_wave(0);

  for (std::size_t next = 0; next < reached_.size();) {
    const std::size_t wave_end = reached_.size();
    for (; next < wave_end; ++next) spread(reached_[next]);
    record_wave(wave_end);
    for (const Node node : contested_) invalidate(node);
    contested_.clear();
  }
}

void Ownership::spread(Node node) {
  if (owner_[node] == kNoNode) return;
  for (const Node to : parts_.flow.successors(node)) {
    if (!parts_.leads_into(part_, to) || owner_[to] == owner_[node]) continue;
    if (owner_[to] == kUnreached) {
      owner_[to] = owner_[node];
      reached_.push_back(to);
    } else {
      contested_.push_back(to);
    }
  }
}

void Ownership::invalidate(Node node) {
  if (owner_[node] == kNoNode) return;
  owner_[node] = kNoNode;
  invalidated_.assign(1, node);
  for (std::size_t i = 0; i < invalidated_.size(); ++i) {
    for (const Node to : parts_.flow.successors(invalidated_[i])) {
      if (!parts_.leads_into(part_, to) || owner_[to] == kNoNode) continue;
      if (owner_[to] == kUnreached) reached_.push_back(to);
      owner_[to] = kNoNode;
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
        std::find_if(from, reached_.end(), [&](Node node) { return owner_[node] != owner_[*from]; });
    recorder_.event(EventKind::Own, owner_[*from], std::span(&*from, static_cast<std::size_t>(to - from)));
    from = to;
  }
}

}  // namespace reloop::structure
