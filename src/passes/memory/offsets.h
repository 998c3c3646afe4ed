// Addresses that lie a known distance above another.
#pragma once

#include "passes/pass.h"

namespace reloop::passes {

struct Displaced {
  Value base;
  std::uint64_t offset = 0;
};

// Looks through a few additions of constants that cannot wrap round: each `address.add`, and an `i32.add`
// that stays inside a stack slot.
Displaced displacement_of(const ir::Body& body, Value address);

// Moves those constants into the offsets of loads and stores, and makes each `address.add` an `i32.add`.
void fold_offsets(Editor& edit);

}  // namespace reloop::passes
