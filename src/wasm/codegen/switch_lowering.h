#pragma once

#include "ir/body.h"

namespace reloop::wasm {

// Rewrites each switch into tests and tables. A switch that is left is a br_table: its value is an i32, and
// its cases are few enough to list from 0.
void lower_switches(ir::Body& body, bool for_speed);

// For each entry of such a br_table, its edge.
std::vector<std::uint32_t> edges_by_value(const ir::Block& block);

}  // namespace reloop::wasm
