// Gives webs the first 64 locals, so that code which is alike comes out alike, and so compresses well.
//
// The shortest webs choose first, and each takes the lowest local that is free over all its ranges. The
// locals of a stretch of code then depend on that stretch, and hardly on what stays live across it.
#pragma once

#include <utility>

#include "wasm/codegen/code.h"
#include "wasm/codegen/webs.h"

namespace reloop::wasm {

class FirstFit {
 public:
  // A web that needs a local. It may need that to be untouched from the function's start.
  struct Request {
    ir::Value web;
    bool must_be_fresh;
    std::uint32_t local = kNone;
  };

  // `locals` has the parameters, and so do the first requests. Sets `local` for the others, as far as the
  // locals and the time last, and adds to `locals`.
  void run(const ir::Body& body, const Webs& webs, ItemIndex end, std::span<Request> requests,
           std::vector<Local>& locals);

 private:
  using Mask = std::uint64_t;  // a bit for each local
  static constexpr std::uint32_t kLocals = 64;

  void gather_ranges(const Webs& webs, std::span<const Request> requests);
  [[nodiscard]] std::span<const Range> ranges_of(std::uint32_t request) const {
    return {ranges_.data() + first_range_[request], ranges_.data() + first_range_[request + 1]};
  }
  void number_points(ItemIndex end);
  [[nodiscard]] std::span<Mask> points_in(Range range) {
    return {busy_.data() + points_before_[range.from], busy_.data() + points_before_[range.to]};
  }
  void occupy(std::uint32_t request, std::uint32_t local);

  List<Range> ranges_;
  List<std::uint32_t> first_range_;  // by request
  // Two ranges overlap only if one holds the other's start, so those positions are the only *points* to
  // track.
  std::vector<std::uint32_t> points_before_;  // by position
  std::vector<Mask> busy_;                    // by point
  // The requests in the order in which they choose, each after its rank: its length, and then its start.
  std::vector<std::pair<std::uint64_t, std::uint32_t>> queue_;
};

}  // namespace reloop::wasm
