// The members of a module's declarations, found but not yet read. Each constructor throws a Failure for a key
// that is unknown or given twice.
#pragma once

#include "formats/read/document.h"

namespace reloop::formats {

struct MemorySource : EntitySource {
  explicit MemorySource(Json declaration);
  Json min, max, shared, address;
};

struct TableSource : EntitySource {
  explicit TableSource(Json declaration);
  Json type, min, max, address, init;
};

struct GlobalSource : EntitySource {
  explicit GlobalSource(Json declaration);
  Json type, is_mutable, init;
};

struct TagSource : EntitySource {
  explicit TagSource(Json declaration);
  Json params, type;
};

struct StaticSource : EntitySource {
  explicit StaticSource(Json declaration);
  Json text, base64, size, align, read_only, pointers;
};

struct ElementSource {
  explicit ElementSource(Json declaration);
  Json name, debug_name, mode, type, table, offset, functions, items;
};

struct DataSource {
  explicit DataSource(Json declaration);
  Json name, debug_name, mode, memory, offset, text, base64;
};

struct CustomSectionSource {
  explicit CustomSectionSource(Json declaration);
  Json name, text, base64, after;
};

// The first few mistakes that these constructors find in a document.
std::vector<Error> find_key_mistakes(const Document& document);

}  // namespace reloop::formats
