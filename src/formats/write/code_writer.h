// Spells instructions and bodies for CFG JSON.
#pragma once

#include <string>
#include <vector>

#include "formats/json_text.h"
#include "ir/module.h"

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

struct Spelling {
  const ir::Module& module;
  Mentions functions{module.functions}, globals{module.globals}, tables{module.tables},
      memories{module.memories}, elements{module.elements}, data{module.data}, tags{module.tags};

  // The instruction's name and immediates.
  [[nodiscard]] std::string operator()(const ir::Operation& operation) const;
};

// Such as `["i32", "f64"]`. `names` is empty, or has one for each.
std::string type_list(std::span<const ir::Type> types, std::span<const std::string> names = {});

// Adds the function's `params` and `results`, and its `blocks`, one a line, if it has a body.
void write_function_code(const Spelling& spelling, std::uint32_t function, JsonList& object);

}  // namespace reloop::formats
