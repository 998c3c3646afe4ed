// Drops the statics that nothing leads to, and makes equal read-only ones one.
#pragma once

#include "passes/pass.h"

namespace reloop::passes {

struct UsedStatics {
  std::vector<std::uint32_t> number;  // for each static that there was, its new place, or kNone
  std::vector<bool> is_addressed;     // for each function, whether code or data that stays takes its address
};

// Changes Module::statics and their pointers. The bodies await `rename_statics`.
UsedStatics keep_used_statics(const ModuleContext& context, bool drops_functions);

void rename_statics(const UsedStatics& used, Editor& edit);

}  // namespace reloop::passes
