// Writes a module in SSA form as CFG JSON that compiles back.
#pragma once

#include <optional>
#include <string>

#include "ir/module.h"

namespace reloop::formats {

// With `only`, a document of that one function, which may refer to things that it does not hold.
std::string write_cfg(const ir::Module& module, unsigned jobs,
                      std::optional<std::uint32_t> only = std::nullopt);

}  // namespace reloop::formats
