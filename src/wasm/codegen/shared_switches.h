#pragma once

#include "ir/body.h"

namespace reloop::wasm {

// In an irreducible body, replaces switches with the same cases and targets by jumps to one. Threaded code
// then is a plain loop, and a jump takes one br_table, not its own and a dispatcher's. Returns how many such
// shared switches it made.
std::uint32_t share_equal_switches(ir::Body& body);

}  // namespace reloop::wasm
