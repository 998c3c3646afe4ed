// The Relooper (Zakai, "Emscripten: an LLVM-to-JavaScript compiler", 2011). Given a part and its entries it
// makes a Simple, a Loop or a Multiple shape, and goes on with what is left. Each Multiple floods all that is
// left, so the worst case is O(N * E).
#include "structure/classic.h"

#include <algorithm>

#include "structure/ownership.h"
#include "support/assert.h"

namespace reloop::structure {
namespace {

// Where the entries of a shape go in the layout.
struct Placement {
  Node parent = kNoNode;
  bool after_loop = false;
};

// A part that waits to become a chain of shapes.
struct Work {
  Part part;
  std::vector<Node> entries;
  Placement place;  // of the next shape's entries
  std::uint32_t depth;
  bool opens_group = false;
};

class Relooper {
 public:
  Relooper(const FlowGraph& flow, const graph::Order& order, const Recorder& recorder)
      : parts_{flow, Table<Node, Part>(flow.nodes().size(), kShaped), Table<Node, bool>(flow.nodes().size())},
        ownership_(parts_, recorder),
        order_(order),
        recorder_(recorder),
        places_(flow.nodes().size()) {
    graph::find_predecessors(flow.topology(), order, predecessors_);
  }

  void run() {
    const Part whole = new_part();
    for (const Node node : live_nodes(order_)) parts_.part_of[node] = whole;
    pending_.push_back({whole, {parts_.flow.entry}, {}, 0});
    while (!pending_.empty()) {
      Work work = std::move(pending_.back());
      pending_.pop_back();
      if (work.opens_group) recorder_.shape(ShapeKind::Group, work.depth - 1, work.entries.front());
      if (work.entries.size() > 1) {
        make_multiple(work);
      } else if (is_returned_to(work.entries.front())) {
        make_loop(work);
      } else {
        make_simple(work);
      }
    }
  }

  // `order` becomes that of the Simple shapes.
  void fill(const FlowGraph& flow, graph::Order& order, Layout& layout) const {
    order.rearrange(simples_);
    layout.number(flow, order);
    for (const VertexId at : layout.vertices()) {
      Vertex& vertex = layout[at];
      const Placement& place = places_[vertex.node];
      vertex.parent = place.parent == kNoNode ? kOutside : vertex_of(order, place.parent);
      vertex.after_loop = place.after_loop;
      vertex.heads_loop = parts_.is_continued[vertex.node];
    }
  }

 private:
  Part new_part() { return Part{part_count_++}; }

  [[nodiscard]] IdSpan<Node> predecessors(Node node) const { return IdSpan<Node>(predecessors_[node]); }

  [[nodiscard]] bool is_returned_to(Node entry) const {
    for (const Node from : predecessors(entry)) {
      if (parts_.leads_into(parts_.part_of[from], entry)) return true;
    }
    return false;
  }

  // The entry stands alone, and its successors are the entries of the rest.
  void make_simple(const Work& work) {
    const Node entry = work.entries.front();
    simples_.push_back(entry);
    places_[entry] = work.place;
    parts_.part_of[entry] = kShaped;
    const std::vector<Node> next = entries_from({&entry, 1}, work.part, {});
    recorder_.shape(ShapeKind::Simple, work.depth, entry);
    recorder_.event(EventKind::MakeSimple, entry, next);
    push_rest(work, next, {entry, false});
  }

  // The body is the entry and all that can get back to it.
  void make_loop(const Work& work) {
    const Node entry = work.entries.front();
    const Part inner = new_part();
    std::vector<Node> body{entry};
    parts_.part_of[entry] = inner;
    for (std::size_t i = 0; i < body.size(); ++i) {
      for (const Node from : predecessors(body[i])) {
        if (parts_.part_of[from] != work.part) continue;
        parts_.part_of[from] = inner;
        body.push_back(from);
      }
    }
    parts_.is_continued[entry] = true;
    recorder_.shape(ShapeKind::Loop, work.depth, entry);
    recorder_.event(EventKind::MakeLoop, entry, body);
    push_rest(work, entries_from(body, work.part, {}), {entry, true});
    pending_.push_back({inner, {entry}, work.place, work.depth + 1});
  }

  // Each entry that no other reaches is *handled*: it and all that it owns become a group. In a reducible
  // graph the entries form no cycle, so at least one is handled.
  void make_multiple(const Work& work) {
    ownership_.find_owners(work.entries);
    std::vector<Node> handled;
    std::vector<Node> unhandled;
    for (const Node entry : work.entries) {
      (ownership_.owner(entry) == entry ? handled : unhandled).push_back(entry);
    }
    RELOOP_ASSERT(!handled.empty());
    for (const Node entry : handled) parts_.part_of[entry] = new_part();
    std::vector<Node> owned;
    for (const Node node : ownership_.reached()) {
      if (ownership_.owner(node) == kNoNode) continue;
      parts_.part_of[node] = parts_.part_of[ownership_.owner(node)];
      owned.push_back(node);
    }
    recorder_.shape(ShapeKind::Multiple, work.depth, kNoNode);
    recorder_.event(EventKind::MakeMultiple, kNoNode, handled);
    push_rest(work, entries_from(owned, work.part, std::move(unhandled)), work.place);
    for (auto entry = handled.rbegin(); entry != handled.rend(); ++entry) {
      pending_.push_back({parts_.part_of[*entry], {*entry}, work.place, work.depth + 2, true});
    }
  }

  // Adds to `entries` the nodes of `part` that `shaped` leads to.
  [[nodiscard]] std::vector<Node> entries_from(std::span<const Node> shaped, Part part,
                                               std::vector<Node> entries) const {
    for (const Node node : shaped) {
      for (const Node to : parts_.flow.successors(node)) {
        if (parts_.leads_into(part, to)) entries.push_back(to);
      }
    }
    std::sort(entries.begin(), entries.end(),
              [&](Node a, Node b) { return order_.position(a) < order_.position(b); });
    entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
    return entries;
  }

  void push_rest(const Work& work, const std::vector<Node>& entries, Placement place) {
    if (!entries.empty()) pending_.push_back({work.part, entries, place, work.depth});
  }

  Parts parts_;
  Ownership ownership_;
  const graph::Order& order_;
  const Recorder& recorder_;
  Table<Node, Placement> places_;
  std::vector<graph::Node> simples_;
  graph::Predecessors predecessors_;
  std::vector<Work> pending_;
  std::uint32_t part_count_ = 0;
};

}  // namespace

void lay_out_by_floods(const FlowGraph& flow, graph::Order& order, const Recorder& recorder, Layout& layout) {
  Relooper relooper(flow, order, recorder);
  relooper.run();
  relooper.fill(flow, order, layout);
}

}  // namespace reloop::structure
