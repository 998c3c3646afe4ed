#include "formats/read/fields.h"

#include <algorithm>

#include "formats/read/missing_features.h"
#include "formats/read/names.h"

namespace reloop::formats {
namespace {

[[noreturn]] void fail_unknown_key(Json key, std::string_view what, std::initializer_list<Field> fields) {
  // An instruction that ends a block, such as `throw`, is written as a key.
  refuse_missing_instruction(key, key.text());
  std::vector<std::string_view> known{"comment"};
  for (const Field& field : fields) known.push_back(field.key);
  key.fail("unknown key " + quote(key.text()) + " in " + std::string(what), key.text(),
           nearest(key.text(), known));
}

}  // namespace

void read_fields(Json object, std::string_view what, std::initializer_list<Field> fields) {
  Json comment;
  for (const Json key : object.keys()) {
    const std::string_view name = key.text();
    // A look at the first letter saves most calls of memcmp.
    const auto has_name = [&](const Field& field) {
      return name.starts_with(field.key[0]) && field.key == name;
    };
    const Field* field = std::find_if(fields.begin(), fields.end(), has_name);
    if (field == fields.end() && name != "comment") fail_unknown_key(key, what, fields);
    Json& value = field == fields.end() ? comment : *field->value;
    if (value) key.fail("the key " + quote(name) + " is given twice in " + std::string(what), name);
    value = key.value();
  }
}

Json required(Json value, Json object, std::string_view what, std::string_view key) {
  if (!value) object.fail(std::string(what) + " needs the key " + quote(key));
  return value;
}

void Mistakes::attempt(Task work, const std::string_view* block) {
  for (Error& error : mistakes_of(work)) {
    if (block != nullptr && !error.block) error.block = *block;
    const auto later =
        std::find_if(errors_.begin(), errors_.end(), [&](const Error& e) { return e.offset > error.offset; });
    errors_.insert(later, std::move(error));
  }
  if (errors_.size() < kMost) return;
  errors_.resize(kMost);
  finish();
}

void Mistakes::finish() {
  if (errors_.empty()) return;
  std::vector<Error> errors;
  errors.swap(errors_);
  throw Failure(std::move(errors));
}

}  // namespace reloop::formats
