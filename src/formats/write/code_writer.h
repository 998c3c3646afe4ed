// Spells instructions and bodies for CFG JSON.
#pragma once

#include <string>
#include <vector>

#include "formats/json_text.h"
#include "ir/module.h"
#include "ir/spelling.h"

namespace reloop::formats {

// What lines call the things of one kind: the name, in quotes unless it is one plain word; or the
// position, if an earlier one has that name.
struct Mentions {
  std::vector<std::string> words;
  std::vector<bool> owns_name;  // no earlier one has its name

  template <class Thing>
  explicit Mentions(const std::vector<Thing>& things) {
    std::vector<std::string_view> names;
    names.reserve(things.size());
    for (const Thing& thing : things) names.push_back(thing.name);
    choose(names);
  }

 private:
  void choose(const std::vector<std::string_view>& names);
};

// The types that a document declares, and what its lines call them. Only a module with typed references has
// any.
struct TypeMentions {
  std::vector<std::uint32_t> declared;  // the canonical ones, in order
  ir::TypeSpelling spell;
  std::vector<bool> owns_name;
  std::vector<Mentions> fields;  // of each type

  explicit TypeMentions(const ir::Module& module);
};

struct Spelling {
  const ir::Module& module;
  Mentions functions{module.functions}, globals{module.globals}, tables{module.tables},
      memories{module.memories}, elements{module.elements}, data{module.data}, tags{module.tags},
      statics{module.statics};
  TypeMentions types{module};

  // The instruction's name and immediates.
  [[nodiscard]] std::string operator()(const ir::Operation& operation) const;
  // Such as `["i32", "f64"]`. `names` is empty, or has one for each.
  [[nodiscard]] std::string type_list(std::span<const ir::Type> list,
                                      std::span<const std::string> names = {}) const;
  // Adds the `type` of a function or a tag, unless its signature says it all.
  void add_function_type(JsonList& object, std::uint32_t type) const;

 private:
  [[nodiscard]] std::string type_immediates(const ir::Operation& operation) const;
};

// Whether a line can have it without quotes.
bool is_plain_word(std::string_view name);

// Adds the function's `params` and `results`, and its `blocks`, one a line, if it has a body.
void write_function_code(const Spelling& spelling, std::uint32_t function, JsonList& object);

}  // namespace reloop::formats
