// A tree of statements as text.
#pragma once

#include "formats/write/javascript.h"
#include "formats/write/js_tree.h"

namespace reloop::formats {

struct JsPrintOptions {
  std::string exception;         // the name that each `catch` gives it
  const Outline* ids = nullptr;  // for a comment before each block's text
  bool wants_marks = false;
};

// Appends the lines of a function's body. Returns how deeply an engine's parser must descend into them.
std::uint32_t print_tree(JsTree& tree, const JsPrintOptions& options, JsOutput& output);

}  // namespace reloop::formats
