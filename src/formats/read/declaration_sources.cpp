#include "formats/read/declaration_sources.h"

#include "formats/read/fields.h"

namespace reloop::formats {

MemorySource::MemorySource(Json declaration) : EntitySource{declaration} {
  read_fields(declaration, "a memory",
              {{"name", &name},
               {"import", &import},
               {"export", &exports},
               {"min", &min},
               {"max", &max},
               {"shared", &shared},
               {"address", &address},
               {"debug_name", &debug_name}});
}

TableSource::TableSource(Json declaration) : EntitySource{declaration} {
  read_fields(declaration, "a table",
              {{"name", &name},
               {"type", &type},
               {"min", &min},
               {"max", &max},
               {"address", &address},
               {"init", &init},
               {"import", &import},
               {"export", &exports},
               {"debug_name", &debug_name}});
}

GlobalSource::GlobalSource(Json declaration) : EntitySource{declaration} {
  read_fields(declaration, "a global",
              {{"type", &type},
               {"mutable", &is_mutable},
               {"weak", &weak},
               {"visibility", &visibility},
               {"init", &init},
               {"name", &name},
               {"debug_name", &debug_name},
               {"import", &import},
               {"export", &exports}});
}

TagSource::TagSource(Json declaration) : EntitySource{declaration} {
  read_fields(declaration, "a tag",
              {{"name", &name},
               {"params", &params},
               {"type", &type},
               {"weak", &weak},
               {"visibility", &visibility},
               {"import", &import},
               {"export", &exports},
               {"debug_name", &debug_name}});
}

StaticSource::StaticSource(Json declaration) : EntitySource{declaration} {
  read_fields(declaration, "a static",
              {{"name", &name},
               {"text", &text},
               {"base64", &base64},
               {"size", &size},
               {"align", &align},
               {"read_only", &read_only},
               {"pointers", &pointers},
               {"import", &import},
               {"export", &exports},
               {"weak", &weak},
               {"visibility", &visibility}});
}

ElementSource::ElementSource(Json declaration) {
  read_fields(declaration, "an element segment",
              {{"name", &name},
               {"debug_name", &debug_name},
               {"mode", &mode},
               {"type", &type},
               {"table", &table},
               {"offset", &offset},
               {"functions", &functions},
               {"items", &items}});
}

DataSource::DataSource(Json declaration) {
  read_fields(declaration, "a data segment",
              {{"offset", &offset},
               {"text", &text},
               {"base64", &base64},
               {"memory", &memory},
               {"mode", &mode},
               {"name", &name},
               {"debug_name", &debug_name}});
}

CustomSectionSource::CustomSectionSource(Json declaration) {
  read_fields(declaration, "a custom section",
              {{"name", &name}, {"text", &text}, {"base64", &base64}, {"after", &after}});
}

std::vector<Error> find_key_mistakes(const Document& document) {
  Mistakes mistakes;
  const auto check = [&](Json list, void (*find_members)(Json)) {
    // What is no list of objects may be a declaration in another language.
    if (!list.is(JsonKind::Array)) return;
    for (const Json item : list.items()) {
      if (item.is(JsonKind::Object)) mistakes.attempt([&] { find_members(item); });
    }
  };
  return mistakes_of([&] {
    check(document.memories, [](Json item) { static_cast<void>(MemorySource(item)); });
    check(document.tables, [](Json item) { static_cast<void>(TableSource(item)); });
    check(document.globals, [](Json item) { static_cast<void>(GlobalSource(item)); });
    check(document.tags, [](Json item) { static_cast<void>(TagSource(item)); });
    check(document.statics, [](Json item) { static_cast<void>(StaticSource(item)); });
    check(document.elements, [](Json item) { static_cast<void>(ElementSource(item)); });
    check(document.data, [](Json item) { static_cast<void>(DataSource(item)); });
    check(document.custom_sections, [](Json item) { static_cast<void>(CustomSectionSource(item)); });
    mistakes.finish();
  });
}

}  // namespace reloop::formats
