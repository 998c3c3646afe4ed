// Reads CFG JSON into a module.
#pragma once

#include <functional>

#include "formats/read/document.h"
#include "formats/read/outline.h"
#include "ir/module.h"
#include "ir/ssa.h"

namespace reloop::formats {

struct CfgReadOptions {
  unsigned jobs = 0;
  bool keep_variables = false;  // leave the bodies in variable form
  GraphLimits limits;
  std::uint32_t max_merges = ir::kMaxMerges;
  // If set, it is called once the document is no longer needed, and before the step that takes most memory.
  // It is told how many blocks the document had.
  std::function<void(std::uint64_t blocks)> release_document = {};
  bool is_for_object = false;  // so that it has the linker's memory and table without declaring them
};

// Throws a Failure whose errors have offsets in the document's text.
ir::Module read_cfg(const Document& document, const CfgReadOptions& options);

}  // namespace reloop::formats
