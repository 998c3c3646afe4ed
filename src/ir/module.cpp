#include "ir/module.h"

namespace reloop::ir {

std::optional<std::uint32_t> Module::find_function(std::uint32_t id) const {
  for (std::uint32_t i = 0; i < functions.size(); ++i) {
    if (functions[i].id == id) return i;
  }
  return std::nullopt;
}

std::string_view name_of(Space space) {
  switch (space) {
    case Space::Function: return "function";
    case Space::Table: return "table";
    case Space::Memory: return "memory";
    case Space::Global: return "global";
    case Space::Tag: return "tag";
    case Space::Type: return "type";
    case Space::Element: return "element segment";
    case Space::Data: break;
  }
  return "data segment";
}

std::uint32_t Module::size(Space space) const {
  switch (space) {
    case Space::Function: return size_of(functions);
    case Space::Table: return size_of(tables);
    case Space::Memory: return size_of(memories);
    case Space::Global: return size_of(globals);
    case Space::Tag: return size_of(tags);
    case Space::Type: return types.size();
    case Space::Element: return size_of(elements);
    case Space::Data: break;
  }
  return size_of(data);
}

bool is_function_list(const ElementSegment& segment) {
  return nullable(segment.type) == Type::FuncRef &&
         std::all_of(segment.items.begin(), segment.items.end(),
                     [](const Operation& item) { return item.op == Op::RefFunc; });
}

std::vector<bool> declared_functions(const Module& module) {
  std::vector<bool> declared(module.functions.size());
  const auto declare = [&](const std::vector<Operation>& operations) {
    for (const Operation& operation : operations) {
      if (operation.op == Op::RefFunc) declared[operation.function()] = true;
    }
  };
  for_each_initializer(module, declare);
  for (const Export& item : module.exports) {
    if (item.kind == EntityKind::Function) declared[item.index] = true;
  }
  return declared;
}

}  // namespace reloop::ir
