// The Relooper (Zakai, "Emscripten: an LLVM-to-JavaScript compiler", 2011). Given a region and its entries it
// makes a Simple, a Loop or a Multiple shape, and goes on with what is left. Each Multiple floods all that is
// left, so the worst case is O(N * E).
#include "structure/classic.h"

#include <algorithm>

#include "structure/ownership.h"

namespace reloop::structure {
namespace {

struct Placement {
  Node parent = kNone;
  bool after_loop = false;
};

// A region that waits to become a chain of shapes.
struct Chain {
  std::uint32_t region;
  std::vector<Node> entries;
  Placement place;  // of the next shape's entries
  std::uint32_t depth;
  bool opens_group = false;
};

class Relooper {
 public:
  Relooper(const graph::Digraph& graph, const graph::Order& order, const Recorder& recorder)
      : regions_{graph, std::vector(graph.size(), kNone), std::vector<bool>(graph.size())},
        ownership_(regions_, recorder),
        order_(order),
        recorder_(recorder),
        places_(graph.size()) {
    graph::find_predecessors(graph, order, predecessors_);
  }

  void run() {
    for (const Node node : order_.nodes()) regions_.region_of[node] = 0;
    chains_.push_back({0, {order_.entry()}, {}, 0});
    while (!chains_.empty()) {
      Chain chain = std::move(chains_.back());
      chains_.pop_back();
      if (chain.opens_group) recorder_.shape(ShapeKind::Group, chain.depth - 1, chain.entries.front());
      if (chain.entries.size() > 1) {
        make_multiple(chain);
      } else if (is_returned_to(chain.entries.front())) {
        make_loop(chain);
      } else {
        make_simple(chain);
      }
    }
  }

  // `order` becomes that of the Simple shapes.
  void fill(const FlowGraph& flow, graph::Order& order, Layout& layout) const {
    order.rearrange(simples_);
    layout.number(flow, order, [](const auto&...) { return true; });
    for (Position at = 1; at <= layout.last(); ++at) {
      Vertex& vertex = layout[at];
      const Placement& place = places_[vertex.node];
      vertex.parent = place.parent == kNone ? kOutside : order.position(place.parent) + 1;
      vertex.after_loop = place.after_loop;
      vertex.heads_loop = regions_.is_continued[vertex.node];
    }
  }

 private:
  [[nodiscard]] bool is_returned_to(Node entry) const {
    const auto sources = predecessors_[entry];
    return std::any_of(sources.begin(), sources.end(),
                       [&](Node from) { return regions_.leads_into(regions_.region_of[from], entry); });
  }

  void make_simple(const Chain& chain) {
    const Node entry = chain.entries.front();
    simples_.push_back(entry);
    places_[entry] = chain.place;
    regions_.region_of[entry] = kNone;
    const std::vector<Node> next = entries_from({&entry, 1}, chain.region, {});
    recorder_.shape(ShapeKind::Simple, chain.depth, entry);
    recorder_.event(EventKind::MakeSimple, entry, next);
    push_rest(chain, next, {entry, false});
  }

  // The body is the entry and all that can get back to it.
  void make_loop(const Chain& chain) {
    const Node entry = chain.entries.front();
    const std::uint32_t inner = ++last_region_;
    std::vector<Node> body{entry};
    regions_.region_of[entry] = inner;
    for (std::size_t i = 0; i < body.size(); ++i) {
      for (const Node from : predecessors_[body[i]]) {
        if (regions_.region_of[from] != chain.region) continue;
        regions_.region_of[from] = inner;
        body.push_back(from);
      }
    }
    regions_.is_continued[entry] = true;
    recorder_.shape(ShapeKind::Loop, chain.depth, entry);
    recorder_.event(EventKind::MakeLoop, entry, body);
    push_rest(chain, entries_from(body, chain.region, {}), {entry, true});
    chains_.push_back({inner, {entry}, chain.place, chain.depth + 1});
  }

  // In a reducible graph the entries form no cycle, so at least one of them keeps itself and has a group.
  void make_multiple(const Chain& chain) {
    ownership_.flood(chain.entries);
    std::vector<Node> handled;
    std::vector<Node> unhandled;
    for (const Node entry : chain.entries) {
      (ownership_.owner(entry) == entry ? handled : unhandled).push_back(entry);
    }
    for (const Node entry : handled) regions_.region_of[entry] = ++last_region_;
    std::vector<Node> owned;
    for (const Node node : ownership_.reached()) {
      if (ownership_.owner(node) == kNone) continue;
      regions_.region_of[node] = regions_.region_of[ownership_.owner(node)];
      owned.push_back(node);
    }
    recorder_.shape(ShapeKind::Multiple, chain.depth, kNone);
    recorder_.event(EventKind::MakeMultiple, kNone, handled);
    push_rest(chain, entries_from(owned, chain.region, std::move(unhandled)), chain.place);
    for (auto entry = handled.rbegin(); entry != handled.rend(); ++entry) {
      chains_.push_back({regions_.region_of[*entry], {*entry}, chain.place, chain.depth + 2, true});
    }
  }

  // Adds to `entries` the nodes of `region` that `shaped` leads to.
  [[nodiscard]] std::vector<Node> entries_from(std::span<const Node> shaped, std::uint32_t region,
                                               std::vector<Node> entries) const {
    for (const Node node : shaped) {
      for (const Node to : regions_.graph.successors(node)) {
        if (regions_.leads_into(region, to)) entries.push_back(to);
      }
    }
    std::sort(entries.begin(), entries.end(),
              [&](Node a, Node b) { return order_.position(a) < order_.position(b); });
    entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
    return entries;
  }

  void push_rest(const Chain& chain, const std::vector<Node>& entries, Placement place) {
    if (!entries.empty()) chains_.push_back({chain.region, entries, place, chain.depth});
  }

  Regions regions_;
  Ownership ownership_;
  const graph::Order& order_;
  const Recorder& recorder_;
  std::vector<Placement> places_;
  std::vector<Node> simples_;
  graph::Predecessors predecessors_;
  std::vector<Chain> chains_;
  std::uint32_t last_region_ = 0;
};

}  // namespace

void lay_out_by_floods(const FlowGraph& flow, graph::Order& order, const Recorder& recorder, Layout& layout) {
  Relooper relooper(flow.graph, order, recorder);
  relooper.run();
  relooper.fill(flow, order, layout);
}

}  // namespace reloop::structure
