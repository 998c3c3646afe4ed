#include "wasm/read/name_reader.h"

#include "wasm/binary.h"

namespace reloop::wasm {
namespace {

NameList read_name_list(Cursor& in) {
  NameList names;
  in.list([&] {
    const std::uint32_t index = in.u32();
    names.push_back({index, in.name()});
  });
  return names;
}

template <class Item>
void name_items(Cursor& in, std::vector<Item>& items) {
  for (const Name& name : read_name_list(in)) {
    if (name.index < items.size()) items[name.index].name = name.text;
  }
}

void name_imported_params(ir::Module& module, std::uint32_t function, const NameList& names) {
  std::vector<std::string>& params = module.functions[function].param_names;
  params.resize(module.signature(function).params.size());
  for (const Name& name : names) {
    if (name.index < params.size()) params[name.index] = name.text;
  }
}

void read_local_names(Cursor& in, ir::Module& module, std::vector<NameList>& locals) {
  in.list([&] {
    const std::uint32_t function = in.u32();
    NameList names = read_name_list(in);
    if (function >= locals.size()) return;
    if (module.functions[function].import) name_imported_params(module, function, names);
    locals[function] = std::move(names);
  });
}

void name_types(Cursor& in, ir::TypeStore& types) {
  for (const Name& name : read_name_list(in)) {
    if (name.index < types.size()) types.set_name(name.index, name.text);
  }
}

void name_fields(Cursor& in, ir::TypeStore& types) {
  in.list([&] {
    const std::uint32_t type = in.u32();
    for (const Name& name : read_name_list(in)) {
      if (type < types.size() && name.index < types[type].fields.size())
        types.set_field_name(type, name.index, name.text);
    }
  });
}

}  // namespace

void read_names(Cursor in, ir::Module& module, std::vector<NameList>& locals) {
  while (!in.at_end()) {
    const auto kind = static_cast<NameKind>(in.byte());
    Cursor part = in.part();
    switch (kind) {
      case NameKind::Module: module.name = part.name(); break;
      case NameKind::Function: name_items(part, module.functions); break;
      case NameKind::Local: read_local_names(part, module, locals); break;
      case NameKind::Type: name_types(part, module.types); break;
      case NameKind::Field: name_fields(part, module.types); break;
      case NameKind::Table: name_items(part, module.tables); break;
      case NameKind::Memory: name_items(part, module.memories); break;
      case NameKind::Tag: name_items(part, module.tags); break;
      case NameKind::Global: name_items(part, module.globals); break;
      case NameKind::Element: name_items(part, module.elements); break;
      case NameKind::Data: name_items(part, module.data); break;
    }
  }
}

}  // namespace reloop::wasm
