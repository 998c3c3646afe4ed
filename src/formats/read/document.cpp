#include "formats/read/document.h"

#include "formats/read/fields.h"
#include "formats/read/names.h"

namespace reloop::formats {
namespace {

void check_version(Json version) {
  if (!version || version.count() == 1) return;
  version.fail(
      "the document has version " + std::string(version.text()) + ", and this reloop reads version 1",
      version.text());
}

FunctionSource read_function_source(Json object, std::string label, bool is_top) {
  FunctionSource source{{object}};
  if (const Json name = object.find("name"); name && !name.string().empty()) label = name.text();
  source.label = std::move(label);
  in_function(source.label, [&] {
    Json version, schema;
    read_fields(object, "a function",
                {{"name", &source.name},
                 {"blocks", &source.blocks},
                 {"params", &source.params},
                 {"results", &source.results},
                 {"type", &source.type},
                 {"locals", &source.locals},
                 {"entry", &source.entry},
                 {"inline", &source.may_inline},
                 {"init_priority", &source.init_priority},
                 {"weak", &source.weak},
                 {"visibility", &source.visibility},
                 {"import", &source.import},
                 {"export", &source.exports},
                 {"debug_name", &source.debug_name},
                 {"version", &version},
                 {"$schema", &schema}});
    if (!is_top && (version || schema)) {
      (version ? version : schema).fail("'version' and '$schema' belong at the top of the document");
    }
    if (source.import && (source.blocks || source.locals || source.entry)) {
      source.import.fail("an imported function has no 'blocks', 'locals' or 'entry'");
    }
    if (!source.import && !source.blocks) object.fail("a function needs 'blocks' or 'import'");
  });
  return source;
}

}  // namespace

Document read_document(Json root) {
  if (!root.is(JsonKind::Object)) root.fail("expected an object with 'blocks' or 'functions'");
  // First, because a later version may have keys that this one does not know.
  check_version(root.find("version"));
  Document document;
  document.is_one_function =
      !root.find("functions") && (root.find("blocks") || root.find("params") || root.find("results"));
  if (document.is_one_function) {
    document.functions.push_back(read_function_source(root, "main", true));
    return document;
  }
  if (const Json blocks = root.find("blocks"))
    blocks.fail("a document has 'blocks' or 'functions', not both");
  Json version, schema, functions, blocks;
  read_fields(root, "the document",
              {{"version", &version},
               {"$schema", &schema},
               {"name", &document.name},
               {"functions", &functions},
               {"blocks", &blocks},
               {"types", &document.types},
               {"memories", &document.memories},
               {"globals", &document.globals},
               {"tables", &document.tables},
               {"tags", &document.tags},
               {"statics", &document.statics},
               {"elements", &document.elements},
               {"data", &document.data},
               {"start", &document.start},
               {"export_order", &document.export_order},
               {"custom_sections", &document.custom_sections}});
  if (root.keys().count() == 0) root.fail("the document has neither 'blocks' nor 'functions'");
  Mistakes mistakes;
  NameIndex names;
  for (const Json function : functions.items()) {
    mistakes.attempt([&] {
      document.functions.push_back(
          read_function_source(function, std::to_string(document.functions.size()), false));
      const Json name = document.functions.back().name;
      if (name && !names.add(name.text()))
        name.fail("two functions are named " + quote(name.text()), name.text());
    });
  }
  mistakes.finish();
  return document;
}

}  // namespace reloop::formats
