// A *web* is a set of values that share one local because they are never live at once, and have one type. It
// is named by one of them.
#pragma once

#include "wasm/codegen/live_ranges.h"

namespace reloop::wasm {

class Webs {
 public:
  // Each value starts as a web of its own.
  void reset(const LiveRanges& live, const ir::Body& body);

  ir::Value find(ir::Value value) {
    while (links_[value].parent != value) value = links_[value].parent = links_[links_[value].parent].parent;
    return value;
  }

  // Of the web's local.
  [[nodiscard]] ir::Type type(ir::Value web) const { return links_[web].type; }
  // Gives a supertype to a web whose readers all take that.
  void widen(ir::Value web, ir::Type type) { links_[web].type = type; }

  // Joins two webs unless they overlap, or differ in type. The work is in proportion to the smaller.
  bool try_join(ir::Value a, ir::Value b);

  [[nodiscard]] bool overlaps(ir::Value web, Range range) const;
  // Keeps the web's local for it over one more range.
  void add(ir::Value web, Range range);

  // From its first range to its last. Empty for a value that needs no local.
  [[nodiscard]] Range hull(ir::Value web) const;

  // Its ranges, in two sorted lists.
  using Lists = std::array<std::span<const Range>, 2>;
  [[nodiscard]] Lists lists(ir::Value web) const;

 private:
  struct Link {
    ir::Value parent;
    std::uint32_t set;  // kNone while the value's own ranges are all
    ir::Type type;
  };

  // Two sorted lists. New ranges go into the short one, so that an insertion does not move a long one.
  struct RangeSet {
    std::vector<Range> settled;
    std::vector<Range> recent;
  };

  const LiveRanges* live_ = nullptr;
  ir::ValueMap<Link> links_;
  std::vector<RangeSet> sets_;
  std::uint32_t sets_used_ = 0;
};

}  // namespace reloop::wasm
