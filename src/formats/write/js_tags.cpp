#include "formats/write/js_tags.h"

#include <algorithm>

#include "formats/json_text.h"
#include "formats/literals.h"
#include "formats/write/js_tokens.h"

namespace reloop::formats {

JsTags::JsTags(const Document& document) {
  // A class of one of these names would hide something that the output needs.
  NameIndex taken;
  for (const std::string_view name : {"BigInt", "Error", "Object"}) taken.add(name);
  for (const FunctionSource& function : document.functions) taken.add(function.label);

  for (const Json source : document.tags.items()) {
    const Json name = source.find("name");
    if (!name) names_.names.skip();
    if (name && !names_.names.add(name.string()))
      name.fail("a second tag is named " + quote(name.text()), name.text());
    JsTag tag{.is_imported = static_cast<bool>(source.find("import"))};
    const bool keeps_name = name && is_js_identifier(name.text()) &&
                            (tag.is_imported || (taken.find(name.text()) == kNone && name.text()[0] != '$'));
    tag.class_name = keeps_name ? std::string(name.text()) : "$tag" + std::to_string(tags_.size());
    for (const Json param : source.find("params").items()) tag.types.push_back(ir::find_type(param.string()));
    tags_.push_back(std::move(tag));
  }
}

std::string JsTags::declarations() const {
  std::string text;
  for (const JsTag& tag : tags_) {
    if (tag.is_imported) continue;
    text += "class " + tag.class_name + " extends Error {\n  constructor(...values) {\n    super(" +
            json_string(tag.class_name) + ");\n    this.values = values;\n  }\n}\n\n";
  }
  return text;
}

JsThrow::JsThrow(Json source) {
  std::vector<std::string_view> all;
  split_words(source.text(), all);
  if (all.empty()) source.fail("a 'throw' is a tag and its values");
  tag = all[0];
  all.erase(all.begin());
  if (!all.empty()) rest = source.text().substr(all[0].data() - source.text().data());
  const auto is_plain = [](std::string_view word) { return is_js_identifier(word) || is_literal(word); };
  if (std::all_of(all.begin(), all.end(), is_plain)) words = std::move(all);
}

}  // namespace reloop::formats
