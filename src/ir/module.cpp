#include "ir/module.h"

namespace reloop::ir {

std::optional<std::uint32_t> Module::find_function(std::uint32_t id) const {
  for (std::uint32_t i = 0; i < functions.size(); ++i) {
    if (functions[i].id == id) return i;
  }
  return std::nullopt;
}

std::vector<bool> declared_functions(const Module& module) {
  std::vector<bool> declared(module.functions.size());
  const auto declare = [&](const std::vector<Operation>& operations) {
    for (const Operation& operation : operations) {
      if (operation.op == Op::RefFunc) declared[operation.index()] = true;
    }
  };
  for (const Global& global : module.globals) declare(global.init);
  for (const ElementSegment& segment : module.elements) declare(segment.items);
  for (const Export& item : module.exports) {
    if (item.kind == EntityKind::Function) declared[item.index] = true;
  }
  return declared;
}

bool has_weights(const Module& module) {
  for (const Function& function : module.functions) {
    for (const Block& block : function.body.blocks) {
      for (const Edge& edge : block.edges) {
        if (edge.weight != 1) return true;
      }
    }
  }
  return false;
}

}  // namespace reloop::ir
