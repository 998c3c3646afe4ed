#pragma once

#include "ir/body.h"

namespace reloop::ir {

// An item of the module that an instruction names. Memories are left out, as every load and store names one.
struct Mention : Reference {
  Op op;
  Value inst;
  BlockId block;

  [[nodiscard]] bool is_direct_call() const {
    return space == Space::Function && !is_hint && info(op).family == Family::Call;
  }
  [[nodiscard]] bool takes_function() const {
    return space == Space::Function && !is_hint && !is_direct_call();
  }
  bool operator==(const Mention&) const = default;
};

// What work on the whole module needs to know of a body, so that it can leave most of the code untouched.
struct Survey {
  List<Mention> mentions;  // in the order of the body
  std::uint32_t instructions = 0;
  std::uint32_t size = 0;       // those, and the blocks, cases and arguments of edges
  bool is_abstract = false;     // whether an instruction awaits the layout of memory
  bool has_bulk_write = false;  // a memory.copy or a memory.fill
  bool has_switch = false;
  bool has_weights = false;  // whether an edge that is no handler has another weight than 1

  Survey() = default;
  explicit Survey(const Body& body);

  bool operator==(const Survey&) const = default;
};

}  // namespace reloop::ir
