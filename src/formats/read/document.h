// The parts of a CFG JSON document, found but not yet read.
#pragma once

#include <string>
#include <vector>

#include "formats/read/json.h"

namespace reloop::formats {

// What every function, memory, global, table and tag may have.
struct EntitySource {
  Json object, name, debug_name, import, exports, weak, visibility;
};

struct FunctionSource : EntitySource {
  Json params, results, locals, entry, blocks, may_inline, type, init_priority;
  std::string label;  // for messages and --function: its name, or else its position
};

struct Document {
  bool is_one_function = false;  // it has `blocks` at its top
  std::vector<FunctionSource> functions;
  Json name, types, memories, globals, tables, tags, statics, elements, data, start, export_order,
      custom_sections;
};

// Checks the version, the keys of the top and of each function, and that names are unique. Throws Failure.
Document read_document(Json root);

}  // namespace reloop::formats
