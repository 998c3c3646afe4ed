// The classic analyses, on a body in variable form. Their sets are dense, which suits a listing; the passes
// use sparse forms of the same facts.
#pragma once

#include "ir/body.h"
#include "reloop/dataflow.h"

namespace reloop::dataflow {

// The sets hold positions in `facts`.
template <class Fact>
struct Analysis {
  std::vector<Fact> facts;
  GenKill problem;
  Solution<BitSet> solution;
};

// The last assignment to a variable in a block: no earlier one can reach another block.
struct Definition {
  std::uint32_t variable;
  BlockId block;
};

// Each throws a Failure if the sets could take more than `max_bytes`.

// The variables that some path reads before it assigns them.
Analysis<std::uint32_t> find_live_variables(const ir::Body& body, std::uint32_t max_bytes);

// The assignments that some path has not overwritten.
Analysis<Definition> find_reaching_definitions(const ir::Body& body, std::uint32_t max_bytes);

// The instructions on variables and constants that every path has computed, and whose operands and state have
// not changed since. Each is given by its first occurrence.
Analysis<ir::Value> find_available_expressions(const ir::Body& body, std::uint32_t max_bytes);

}  // namespace reloop::dataflow
