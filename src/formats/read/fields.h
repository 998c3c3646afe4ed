// What the readers of JSON share: objects with known keys, and collecting several mistakes in one run.
#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "formats/read/json.h"

namespace reloop::formats {

struct Field {
  std::string_view key;
  Json* value;
};

// Sets each field's value, which must be none, from the member with its key. `comment` is always allowed;
// any other key, and any key twice, is a mistake. `what` names the object: "a block".
void read_fields(Json object, std::string_view what, std::initializer_list<Field> fields);

// `value`, unless it is none.
Json required(Json value, Json object, std::string_view what, std::string_view key);

class Mistakes {
 public:
  // Reading stops at this many.
  static constexpr std::size_t kMost = 20;

  // Runs `work` and keeps its mistakes, under the name of `block` if that is given.
  void attempt(Task work, const std::string_view* block = nullptr);

  // Throws those kept, if any, in the order of the input.
  void finish();

 private:
  std::vector<Error> errors_;
};

}  // namespace reloop::formats
