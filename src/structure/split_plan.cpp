// Node splitting. A cycle with several entries keeps one of them as its header. What the other entries reach
// without passing the header is what they own, and is *peeled*: the loop goes on in a copy of it, and the
// original becomes a way in. Then the same is done to the cycles left in both. Exponential at worst, so it
// has a budget.
#include "structure/split_plan.h"

#include <algorithm>
#include <utility>

#include "graph/components.h"

namespace reloop::structure {
namespace {

// A member, or one of its copies.
using Instance = std::uint32_t;

// Instances, and those among them that control enters at.
struct Region {
  std::vector<Instance> nodes;
  std::vector<Instance> entries;
};

class Peeler {
 public:
  // Links below `least_frequency` are cold. They count as ways in, and keep leading to the originals.
  Peeler(const LimitGraph& limit, MemberSize budget, float least_frequency)
      : limit_(limit), budget_(budget), place_(limit.headers.size(), kNone) {
    plan_.least_frequency = least_frequency;
    Buckets<Member> successors;
    successors.fill(size_of(limit.headers), [&](const auto& add) {
      for (const Link& link : limit.links) {
        if (plan_.follows(link)) add(link.from, link.to);
      }
    });
    for (Member member = 0; member < limit.headers.size(); ++member) {
      plan_.members.push_back(plan_.instances.add_node());
      for (const Member to : successors[member]) plan_.instances.add_edge(to);
    }
  }

  std::optional<SplitPlan> run() {
    Region whole{plan_.members, {}};
    for (const Link& link : limit_.links) {
      if (!plan_.follows(link)) whole.entries.push_back(link.to);
    }
    find_cycles(whole);
    // Deep nests cost time without copying anything, so time has a budget too.
    std::uint64_t fuel = 64 * (std::min<std::uint64_t>(budget_.nodes, budget_.cost) + limit_.links.size());
    while (!cycles_.empty()) {
      const Region cycle = std::move(cycles_.back());
      cycles_.pop_back();
      if (cycle.nodes.size() > fuel || !give_one_entry(cycle)) return std::nullopt;
      fuel -= cycle.nodes.size();
    }
    return std::move(plan_);
  }

 private:
  // While it lives, place_ tells where an instance is in a list.
  class Marks {
   public:
    Marks(std::vector<std::uint32_t>& place, std::span<const Instance> nodes) : place_(place), nodes_(nodes) {
      for (std::uint32_t i = 0; i < nodes.size(); ++i) place[nodes[i]] = i;
    }
    Marks(const Marks&) = delete;
    ~Marks() {
      for (const Instance node : nodes_) place_[node] = kNone;
    }

   private:
    std::vector<std::uint32_t>& place_;
    std::span<const Instance> nodes_;
  };

  bool give_one_entry(const Region& cycle) {
    // Each candidate costs a flood, and a huge cycle is seldom cheap to split from any side.
    const std::size_t candidates = cycle.nodes.size() < 10'000 ? 8 : 1;
    Instance header = kNone;
    std::vector<Instance> peeled;
    for (const Instance entry : std::span(cycle.entries).first(std::min(cycle.entries.size(), candidates))) {
      std::vector<Instance> owned = reached_around(cycle, entry);
      if (header != kNone && size(owned).cost >= size(peeled).cost) continue;
      header = entry;
      peeled = std::move(owned);
    }
    std::vector<Instance> body = cycle.nodes;
    if (!peel(body, peeled)) return false;

    Region way_in{std::move(peeled), cycle.entries};
    way_in.entries.erase(std::find(way_in.entries.begin(), way_in.entries.end(), header));
    find_cycles(way_in);
    body.erase(std::find(body.begin(), body.end(), header));
    const auto after_header = plan_.instances.successors(header);
    find_cycles({std::move(body), {after_header.begin(), after_header.end()}});
    return true;
  }

  // What the other entries reach in `cycle` without passing `header`.
  std::vector<Instance> reached_around(const Region& cycle, Instance header) {
    const Marks unvisited(place_, cycle.nodes);
    place_[header] = kNone;
    std::vector<Instance> reached;
    const auto visit = [&](Instance node) {
      if (std::exchange(place_[node], kNone) != kNone) reached.push_back(node);
    };
    std::for_each(cycle.entries.begin(), cycle.entries.end(), visit);
    for (std::size_t i = 0; i < reached.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
      for (const Instance to : plan_.instances.successors(reached[i])) visit(to);
    }
    return reached;
  }

  // Replaces `peeled` by copies, in `body` and in its edges.
  bool peel(std::vector<Instance>& body, std::span<const Instance> peeled) {
    const MemberSize more = size(peeled);
    if (plan_.copied.cost + more.cost > budget_.cost) return false;
    if (std::uint64_t{plan_.copied.nodes} + more.nodes > budget_.nodes) return false;
    plan_.copied += more;

    graph::Digraph& graph = plan_.instances;
    const Instance first_copy = graph.size();
    for (const Instance original : peeled) {
      plan_.members.push_back(plan_.members[original]);
      const std::uint32_t end = graph.first_edge[original + 1];
      graph.add_node();
      for (std::uint32_t edge = graph.first_edge[original]; edge < end; ++edge)
        graph.add_edge(graph.targets[edge]);
    }
    place_.resize(graph.size(), kNone);
    const Marks copied(place_, peeled);
    const auto redirect = [&](Instance& node) {
      node = place_[node] == kNone ? node : first_copy + place_[node];
    };
    for (Instance& node : body) {
      redirect(node);
      for (std::uint32_t edge = graph.first_edge[node]; edge < graph.first_edge[node + 1]; ++edge) {
        redirect(graph.targets[edge]);
      }
    }
    return true;
  }

  // Queues the strongly connected parts of a region. Entries outside the region are ignored.
  void find_cycles(const Region& region) {
    if (region.nodes.size() < 2) return;
    const Marks inside(place_, region.nodes);
    graph::Digraph local;
    for (const Instance node : region.nodes) {
      local.add_node();
      for (const Instance to : plan_.instances.successors(node)) {
        if (place_[to] != kNone) local.add_edge(place_[to]);
      }
    }
    const graph::Components components = graph::find_components(local);
    std::vector<bool> is_entry(local.size());
    for (const Instance entry : region.entries) {
      if (place_[entry] != kNone) is_entry[place_[entry]] = true;
    }
    for (graph::Node from = 0; from < local.size(); ++from) {
      for (const graph::Node to : local.successors(from))
        is_entry[to] = is_entry[to] || components.of[from] != components.of[to];
    }
    for (std::uint32_t component = 0; component < components.members.size(); ++component) {
      if (components.members.successors(component).size() < 2) continue;
      Region& cycle = cycles_.emplace_back();
      for (const graph::Node node : components.members.successors(component)) {
        cycle.nodes.push_back(region.nodes[node]);
        if (is_entry[node]) cycle.entries.push_back(region.nodes[node]);
      }
    }
  }

  [[nodiscard]] MemberSize size(std::span<const Instance> some) const {
    MemberSize sum;
    for (const Instance node : some) sum += limit_.sizes[plan_.members[node]];
    return sum;
  }

  const LimitGraph& limit_;
  MemberSize budget_;
  SplitPlan plan_;
  std::vector<Region> cycles_;
  std::vector<std::uint32_t> place_;
};

}  // namespace

std::optional<SplitPlan> plan_full_split(const LimitGraph& limit, MemberSize budget) {
  return Peeler(limit, budget, 0).run();
}

std::optional<SplitPlan> plan_hot_split(const LimitGraph& limit, MemberSize budget) {
  constexpr int kLevels = 12;
  constexpr float kStep = 0.7F;
  float frequency = 0;
  for (const Link& link : limit.links) {
    if (link.from != kNone && link.from != link.to) frequency = std::max(frequency, link.frequency);
  }
  std::optional<SplitPlan> best;
  for (int level = 0; level < kLevels; ++level) {
    frequency *= kStep;
    std::optional<SplitPlan> plan = Peeler(limit, budget, frequency).run();
    if (!plan) break;
    if (plan->copied.nodes != 0) best = std::move(plan);
  }
  return best;
}

}  // namespace reloop::structure
