#pragma once

#include "ir/body.h"

namespace reloop::ir {

// An instruction that names a function, a type, a table or a segment.
struct Mention {
  Value inst;
  BlockId block;
  Op op;  // these two repeat the instruction's
  std::uint32_t index;

  bool operator==(const Mention&) const = default;
};

// What work on the whole module needs to know of a body, so that it can leave most of the code untouched.
struct Survey {
  List<Mention> mentions;  // in the order of the body
  std::uint32_t instructions = 0;
  std::uint32_t size = 0;  // those, and the blocks, cases and arguments of edges

  Survey() = default;
  explicit Survey(const Body& body);

  bool operator==(const Survey&) const = default;
};

}  // namespace reloop::ir
