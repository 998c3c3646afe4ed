#include "formats/read/type_declarations.h"

#include "formats/read/fields.h"

namespace reloop::formats {
namespace {

struct TypeSource {
  Json object, name, debug_name, fields, element, params, results, extends, is_final;

  explicit TypeSource(Json declaration) : object(declaration) {
    read_fields(declaration, "a type",
                {{"name", &name},
                 {"struct", &fields},
                 {"array", &element},
                 {"params", &params},
                 {"results", &results},
                 {"extends", &extends},
                 {"final", &is_final},
                 {"debug_name", &debug_name}});
    if ((fields ? 1 : 0) + (element ? 1 : 0) + (params || results ? 1 : 0) != 1)
      declaration.fail("a type has one of 'struct', 'array', and a function's 'params' and 'results'");
  }
};

class TypeDeclarationReader {
 public:
  explicit TypeDeclarationReader(ModuleNames& names) : names_(names) {}

  void read(Json list, ir::TypeStore& store) {
    for (const Json item : list.items()) mistakes_.attempt([&] { list_item(item); });
    mistakes_.finish();
    names_.fields.assign(sources_.size(), {"field"});
    types_.resize(sources_.size());
    for (std::uint32_t index = 0; index < sources_.size(); ++index) mistakes_.attempt([&] { define(index); });
    mistakes_.finish();
    for (const TypeSource& source : sources_) {
      if (source.extends && !sources_[supertype_of(source)].is_final)
        types_[supertype_of(source)].is_final = false;
    }
    const auto error = catch_failure([&] { ir::add_listed_types(store, std::move(types_), groups_); });
    if (error) list.fail(error->cause);
  }

 private:
  void list_item(Json item) {
    if (!item.find("group")) return list_type(item);
    Json members;
    read_fields(item, "a group of types", {{"group", &members}});
    const std::uint32_t first = size_of(sources_);
    for (const Json member : members.items()) list_type(member);
    groups_.push_back({first, size_of(sources_)});
  }

  void list_type(Json item) {
    const Json name = sources_.emplace_back(item).name;
    if (!name) return names_.types.names.skip();
    if (is_reserved_type_name(name.string()))
      name.fail(quote(name.text()) + " cannot name a type", name.text());
    if (!names_.types.names.add(name.text()))
      name.fail("a second type is named " + quote(name.text()), name.text());
  }

  [[nodiscard]] std::uint32_t supertype_of(const TypeSource& source) const {
    return names_.types.resolve(source.extends, source.extends.word());
  }

  void define(std::uint32_t index) {
    const TypeSource& source = sources_[index];
    ir::DefinedType& type = types_[index];
    if (source.debug_name || source.name)
      type.name = (source.debug_name ? source.debug_name : source.name).string();
    type.kind = source.fields    ? ir::TypeKind::Struct
                : source.element ? ir::TypeKind::Array
                                 : ir::TypeKind::Function;
    type.is_final = !source.is_final || source.is_final.boolean();
    if (source.extends) type.supertype = supertype_of(source);
    if (source.extends && type.supertype >= index)
      source.extends.fail("a type must come after the one that it extends", source.extends.text());
    for (const Json param : source.params.items())
      type.signature.params.push_back(parse_parameter(param, names_).type);
    for (const Json result : source.results.items())
      type.signature.results.push_back(parse_parameter(result, names_).type);
    for (const Json item : source.fields.items()) type.fields.push_back(field(item, names_.fields[index]));
    if (source.element) type.fields.push_back(field(source.element, names_.fields[index]));
  }

  // `[NAME:] [mut] TYPE`, or an object with that as its `type`.
  ir::Field field(Json item, Namespace& siblings) const {
    Json debug_name;
    if (item.is(JsonKind::Object)) {
      Json type;
      read_fields(item, "a field", {{"type", &type}, {"debug_name", &debug_name}});
      item = required(type, item, "a field", "type");
    }
    const FieldDeclaration declared = parse_field(item, names_);
    if (declared.name.empty()) siblings.names.skip();
    if (!declared.name.empty() && !siblings.names.add(declared.name))
      item.fail("a second field is named " + quote(declared.name), declared.name);
    return {declared.type, declared.is_mutable,
            std::string(debug_name ? debug_name.string() : declared.name)};
  }

  ModuleNames& names_;
  std::vector<TypeSource> sources_;
  std::vector<ir::TypeGroup> groups_;
  std::vector<ir::DefinedType> types_;
  Mistakes mistakes_;
};

}  // namespace

void read_type_declarations(Json list, ir::TypeStore& store, ModuleNames& names) {
  TypeDeclarationReader(names).read(list, store);
  names.store = &store;
}

bool is_reserved_type_name(std::string_view name) {
  return name == "null" || ir::find_heap_type(name) || (ir::find_type(name) && name.ends_with("ref"));
}

}  // namespace reloop::formats
