// Only edges from outside and retreating edges go through a dispatcher, so the members are ordered to make
// the heavy edges forward ones: the greedy feedback arc set of Eades, Lin and Smyth (1993). O(E log E).
#include "structure/dispatch.h"

#include <algorithm>
#include <queue>
#include <utility>

#include "support/wasm_limits.h"

namespace reloop::structure {
namespace {

class MemberOrder {
 public:
  explicit MemberOrder(const LimitGraph& limit) : limit_(limit), members_(limit.headers.size()) {
    links_of_.fill(size_of(members_), [&](const auto& add) {
      for (std::uint32_t i = 0; i < limit.links.size(); ++i) {
        const Link& link = limit.links[i];
        if (link.from == kNone || link.from == link.to) continue;
        add(link.from, i);
        add(link.to, i);
      }
    });
    double total = 0;
    for (const Link& link : limit.links) total += link.frequency;
    // Every retreating edge costs bytes too, however cold it is.
    least_weight_ = total / static_cast<double>(limit.links.size()) / 64;
    for (const Link& link : limit.links) {
      if (link.from != kNone && link.from != link.to) count(link, 1);
    }
  }

  // The place of each member.
  std::vector<std::uint32_t> compute() {
    back_ = size_of(members_);
    for (Member member = 0; member < members_.size(); ++member)
      queue_.push({members_[member].surplus, member});
    while (front_ < back_) {
      if (!ends_.empty()) {
        const Member member = ends_.back();
        ends_.pop_back();
        place(member);
        continue;
      }
      const auto [surplus, member] = queue_.top();
      queue_.pop();
      // A member is queued again whenever its surplus changes, and only its latest entry counts.
      if (surplus == members_[member].surplus) place(member);
    }
    std::vector<std::uint32_t> places;
    places.reserve(members_.size());
    for (const State& state : members_) places.push_back(state.place);
    return places;
  }

 private:
  // Counts only the links among members that have no place yet.
  struct State {
    double surplus = 0;  // weight out, less weight in
    std::int32_t in = 0;
    std::int32_t out = 0;
    std::uint32_t place = kNone;
  };

  // The greatest surplus comes first, and the earliest member wins a tie.
  struct Candidate {
    double surplus;
    Member member;

    bool operator<(const Candidate& other) const {
      return surplus != other.surplus ? surplus < other.surplus : member > other.member;
    }
  };

  void count(const Link& link, int sign) {
    const double weight = sign * (link.frequency + least_weight_);
    members_[link.from].surplus += weight;
    members_[link.from].out += sign;
    members_[link.to].surplus -= weight;
    members_[link.to].in += sign;
  }

  void place(Member member) {
    if (members_[member].place != kNone) return;
    members_[member].place = members_[member].out == 0 ? --back_ : front_++;
    for (const std::uint32_t index : links_of_[member]) {
      const Link& link = limit_.links[index];
      const Member other = link.from == member ? link.to : link.from;
      if (members_[other].place != kNone) continue;
      count(link, -1);
      if (members_[other].in == 0 || members_[other].out == 0) {
        ends_.push_back(other);
      } else {
        queue_.push({members_[other].surplus, other});
      }
    }
  }

  const LimitGraph& limit_;
  std::vector<State> members_;
  Buckets<std::uint32_t> links_of_;
  std::priority_queue<Candidate> queue_;
  std::vector<Member> ends_;  // sources and sinks
  double least_weight_ = 0;
  std::uint32_t front_ = 0;
  std::uint32_t back_ = 0;
};

Node add_label_test(FlowGraph& flow, std::uint32_t least, Node from_there, Node below) {
  const Node test = flow.add_node({.label = least, .terminator = Terminator::If});
  flow.add_edge(from_there, {});
  flow.add_edge(below, {});
  return test;
}

// Nodes that lead from each label to its target. Returns the first.
Node add_label_branches(FlowGraph& flow, std::span<const Node> targets) {
  Node below = kNoNode;
  for (std::uint32_t first = 0; first < targets.size(); first += kMaxTableTargets) {
    const auto part = targets.subspan(first, std::min(size_of(targets) - first, kMaxTableTargets));
    Node node = part[0];
    if (part.size() == 2) {
      node = add_label_test(flow, first + 1, part[1], part[0]);
    } else if (part.size() > 2) {
      node = flow.add_node({.label = first, .terminator = Terminator::Switch});
      for (const Node target : part) flow.add_edge(target, {});
    }
    below = below == kNoNode ? node : add_label_test(flow, first, node, below);
  }
  return below;
}

}  // namespace

DispatchPlan plan_dispatch(const LimitGraph& limit) {
  const std::vector<std::uint32_t> places = MemberOrder(limit).compute();
  DispatchPlan plan;
  plan.labels.assign(limit.headers.size(), kNone);
  for (std::uint32_t i = 0; i < limit.links.size(); ++i) {
    const Link& link = limit.links[i];
    if (link.from != kNone && places[link.from] <= places[link.to]) continue;
    plan.routed.push_back(i);
    if (plan.labels[link.to] != kNone) continue;
    plan.labels[link.to] = size_of(plan.entries);
    plan.entries.push_back(link.to);
  }
  return plan;
}

// The members' own order is a reverse postorder, which is nearly as good as the planned one.
std::uint64_t estimate_dispatch_bytes(const LimitGraph& limit) {
  constexpr std::uint64_t kSetLabel = 4;
  constexpr std::uint64_t kPerEntry = 3;
  std::uint64_t bytes = 0;
  Member last_entry = kNone;
  for (const Link& link : limit.links) {
    if (link.from != kNone && link.from <= link.to) continue;
    bytes += kSetLabel;
    if (link.to != last_entry) bytes += kPerEntry;
    last_entry = link.to;
  }
  return bytes;
}

void add_dispatcher(FlowGraph& flow, const LimitGraph& limit, const DispatchPlan& plan,
                    const Recorder& recorder) {
  std::vector<Node> targets;
  targets.reserve(plan.entries.size());
  for (const Member member : plan.entries) targets.push_back(limit.headers[member]);
  const Node dispatcher = add_label_branches(flow, targets);
  ++flow.dispatchers;
  recorder.event(EventKind::Dispatch, dispatcher, targets);

  Router router(flow, dispatcher);
  for (const std::uint32_t index : plan.routed)
    router.route(limit.links[index], plan.labels[limit.links[index].to]);
}

// Switches share a label's pad, but not across the loop's boundary: it would be a second entry. A handler's
// edge keeps its label until it gets a landing.
void Router::route(const Link& link, std::uint32_t label) {
  const bool is_case =
      flow_[link.source].terminator == Terminator::Switch && flow_[link.edge].handler == kNone;
  if (is_case && flow_.uses_pads) {
    const auto [pad, is_new] = pads_.try_emplace({label, link.from == kNone});
    if (is_new) pad->second = flow_.add_pad(dispatcher_, {.label = label});
    flow_.redirect(link.edge, pad->second);
  } else {
    flow_.redirect(link.edge, dispatcher_);
    flow_[link.edge].label = label;
  }
}

}  // namespace reloop::structure
