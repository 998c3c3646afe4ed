#pragma once

#include "ir/body.h"

namespace reloop::wasm {

// Puts the tables that lead to the headers of an irreducible loop end to end in one, which also becomes the
// loop's way in. A jump then takes one br_table, not its own and a dispatcher's. The switches must have been
// lowered. Returns how many joined tables it made.
std::uint32_t join_tables(ir::Body& body);

}  // namespace reloop::wasm
