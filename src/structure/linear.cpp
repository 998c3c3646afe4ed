// The Relooper's shapes without its floods. What an entry owns is its dominator subtree, and a Loop is a
// natural loop. So a node goes under its immediate dominator, or after the outermost loop that holds the
// dominator and not the node. O(E log N) at worst.
#include "structure/linear.h"

#include <algorithm>
#include <bit>

#include "graph/dominators.h"
#include "support/tuning.h"

namespace reloop::structure {
namespace {

void place(VertexId at, VertexId dominator, const Nesting& nesting, Layout& layout) {
  Vertex& vertex = layout[at];
  vertex.after_loop = nesting.loop_of(dominator) != nesting.around(at);
  vertex.parent =
      vertex.after_loop ? nesting.loop_within(nesting.around(at), nesting.loop_of(dominator)) : dominator;
}

// Finds the immediate dominators in one pass along the order. That is enough: all the forward edges into a
// vertex come before those out of it, and in a reducible graph a back edge changes no dominator.
//
// A vertex's dominators are its predecessors' common ones. Most immediate dominators are near, so each set is
// kept only for the 62 vertices before its own: bit k stands for the one k places back. Where that set
// is empty, the search climbs the tree from the predecessors until they meet.
class DominatorSearch {
 public:
  DominatorSearch(const FlowGraph& flow, const Layout& layout, DominatorMemory& memory)
      : layout_(layout),
        rows_(memory.rows),
        arrivals_(memory.arrivals),
        fuel_(kFuelPerEdge * flow.edges().size()) {
    rows_.assign(layout.rows(), {.near = kAllNear});
    rows_[kEntry].near = 0;
    arrivals_.resize_for_overwrite(2 * layout.rows() + flow.edges().size());
  }

  // Call it for each vertex in turn. The climbs may be quadratic, so the answer means nothing once it
  // `gave_up`.
  VertexId find_immediate(VertexId at) {
    const std::uint64_t near = rows_[at].near;
    const VertexId immediate =
        near != 0 ? VertexId{at - std::countr_zero(near)} : climb_from_predecessors(at);
    rows_[at].immediate = immediate;
    // A back edge spoils only what its target no longer needs.
    layout_.for_each_target(at, [&](VertexId to) {
      rows_[to].near &= (near | kItself) << std::min<std::uint32_t>(to - at, 63);
      arrivals_[++arrival_count_] = {at, rows_[to].last_arrival};
      rows_[to].last_arrival = arrival_count_;
    });
    return immediate;
  }

  [[nodiscard]] bool gave_up() const { return fuel_ < 0; }

 private:
  static constexpr std::uint64_t kItself = 1;
  static constexpr std::uint64_t kAllNear = (UINT64_MAX >> 1) - kItself;
  static constexpr std::int64_t kFuelPerEdge = 16;

  VertexId climb_from_predecessors(VertexId at) {
    if (at == kEntry) return kOutside;
    DominatorMemory::Arrival arrival = arrivals_[rows_[at].last_arrival];
    VertexId met = arrival.from;
    while (arrival.previous != 0 && !gave_up()) {
      arrival = arrivals_[arrival.previous];
      for (VertexId other = arrival.from; other != met; --fuel_) {
        const VertexId lifted = rows_[later(met, other)].immediate;
        met = earlier(met, other);
        other = lifted;
      }
    }
    return met;
  }

  const Layout& layout_;
  Table<VertexId, DominatorMemory::Row>& rows_;
  List<DominatorMemory::Arrival>& arrivals_;
  std::size_t arrival_count_ = 0;
  std::int64_t fuel_;
};

}  // namespace

RELOOP_FLATTEN void lay_out_by_dominators(const FlowGraph& flow, const graph::Order& order,
                                          const Nesting& nesting, DominatorMemory& memory, Layout& layout) {
  DominatorSearch search(flow, layout, memory);
  for (const VertexId at : layout.vertices()) {
    const VertexId dominator = search.find_immediate(at);
    if (search.gave_up()) break;
    place(at, dominator, nesting, layout);
  }
  if (!search.gave_up()) return;

  graph::Dominators general;
  general.compute(flow.topology(), order);
  for (const VertexId at : IdRange<VertexId>(kEntry + 1, layout.rows()))
    place(at, vertex_of(order, Node{general.immediate(layout[at].node)}), nesting, layout);
}

}  // namespace reloop::structure
