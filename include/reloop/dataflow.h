// An iterative dataflow solver for a back end's own graph: forward or backward, with any meet, on any graph,
// irreducible ones included. Link reloop::reloop.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "reloop/engine.h"

namespace reloop::dataflow {

enum class Direction : std::uint8_t { Forward, Backward };

/// The facts at the start and at the end of each block, whichever way they flowed.
template <class Fact>
struct Solution {
  std::vector<Fact> in;
  std::vector<Fact> out;
};

/// A set of small numbers. It grows as needed, and takes a bit for each number up to its greatest.
class BitSet {
 public:
  [[nodiscard]] bool contains(std::uint32_t number) const;
  /// In ascending order.
  [[nodiscard]] std::vector<std::uint32_t> members() const;

  void insert(std::uint32_t number);
  void erase(std::uint32_t number);
  BitSet& operator|=(const BitSet& other);
  BitSet& operator&=(const BitSet& other);
  BitSet& operator-=(const BitSet& other);

  bool operator==(const BitSet&) const = default;

 private:
  void trim();

  std::vector<std::uint64_t> words_;  // the last is never zero
};

enum class Meet : std::uint8_t {
  Union,         ///< What holds on some path.
  Intersection,  ///< What holds on every path.
};

/// The common case: a block removes its `kill` from what flows into it, then adds its `gen`.
struct GenKill {
  Direction direction = Direction::Forward;
  Meet meet = Meet::Union;
  std::vector<BitSet> gen;   ///< One for each block.
  std::vector<BitSet> kill;  ///< One for each block.
  BitSet boundary;           ///< What holds before the entry; backward, after each block without edges.
};

/// A block that the entry does not reach takes no part, and its sets are empty.
Result<Solution<BitSet>> solve(const Graph& graph, const GenKill& problem);

namespace detail {

// Updates a block from the blocks whose facts flow into it, and says whether its own outflow changed.
using Update = std::function<bool(BlockId block, std::span<const BlockId> sources, bool at_boundary)>;
std::optional<Error> iterate(const Graph& graph, Direction direction, const Update& update);

}  // namespace detail

/// The general case. `meet(Fact& fact, const Fact& other)` combines two facts into the first, and `top` is
/// the fact that it leaves any other unchanged by. `transfer(BlockId, const Fact&)` returns what flows out of
/// a block.
///
/// It ends if both are monotone and a fact can only fall so far. Facts need `==`. A block that the entry does
/// not reach takes no part, and keeps `top`.
template <class Fact, class MeetInto, class Transfer>
Result<Solution<Fact>> solve(const Graph& graph, Direction direction, const Fact& top, const Fact& boundary,
                             const MeetInto& meet, const Transfer& transfer) {
  std::vector<Fact> before(graph.blocks().size(), top);
  std::vector<Fact> after(graph.blocks().size(), top);
  const auto update = [&](BlockId block, std::span<const BlockId> sources, bool at_boundary) {
    Fact inflow = at_boundary ? boundary : top;
    for (const BlockId source : sources) meet(inflow, std::as_const(after)[source]);
    Fact outflow = transfer(block, std::as_const(inflow));
    before[block] = std::move(inflow);
    if (outflow == std::as_const(after)[block]) return false;
    after[block] = std::move(outflow);
    return true;
  };
  if (std::optional<Error> error = detail::iterate(graph, direction, update)) return std::move(*error);
  if (direction == Direction::Backward) std::swap(before, after);
  return Solution<Fact>{std::move(before), std::move(after)};
}

}  // namespace reloop::dataflow
