// A document's tags, as JavaScript classes. An exception is an instance, with the tag's values in `values`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/read/document.h"
#include "formats/read/line.h"

namespace reloop::formats {

struct JsTag {
  std::string class_name;
  bool is_imported = false;  // The class comes from the code around the output.
  std::vector<std::optional<ir::Type>> types;
};

class JsTags {
 public:
  // Throws Failure.
  explicit JsTags(const Document& document);

  // By name or position. `word` is a part of `source`. Throws a Failure if there is no such tag.
  [[nodiscard]] const JsTag& find(Json source, std::string_view word) const {
    return tags_[names_.resolve(source, word)];
  }
  // Of the classes that are not imported.
  [[nodiscard]] std::string declarations() const;

 private:
  Namespace names_{"tag"};
  std::vector<JsTag> tags_;
};

// The value of a `throw`: a tag, and then either names and numbers as `compile` takes them, or the arguments
// of a call.
struct JsThrow {
  explicit JsThrow(Json source);

  std::string_view tag;
  std::string_view rest;
  std::optional<std::vector<std::string_view>> words;  // if the rest is only names and numbers
};

}  // namespace reloop::formats
