#pragma once

#include <vector>

#include "ir/type_store.h"

namespace reloop::wasm {

// The canonical types that the output needs, in the order of its type section. `uses` says how often the
// module names each type. Recursion groups stay whole, and each follows those that it mentions.
std::vector<std::uint32_t> order_types(const ir::TypeStore& types, const std::vector<std::uint32_t>& uses);

}  // namespace reloop::wasm
