// Questions about a module's tables, globals and segments, and their removal.
#pragma once

#include "passes/pass.h"

namespace reloop::passes {

// Each comes before those that its items can name, so that what is removed names nothing that has gone.
inline constexpr std::array kRemovableSpaces{ir::Space::Data, ir::Space::Element, ir::Space::Table,
                                             ir::Space::Global};

// Calls `visit` with each operation of the constant expressions that belong to one item of the module.
template <class Visit>
void for_each_operation_of(ir::Module& module, ir::Reference item, const Visit& visit) {
  const auto visit_all = [&](std::vector<ir::Operation>& operations) {
    for (ir::Operation& operation : operations) visit(operation);
  };
  if (item.space == ir::Space::Table) visit_all(module.tables[item.index].init);
  if (item.space == ir::Space::Global) visit_all(module.globals[item.index].init);
  if (item.space == ir::Space::Data) visit_all(module.data[item.index].offset);
  if (item.space == ir::Space::Element) {
    visit_all(module.elements[item.index].offset);
    visit_all(module.elements[item.index].items);
  }
}

// Where an active segment starts, if that is a constant and it is sure to fit there.
std::optional<std::uint64_t> fixed_offset(const ir::Module& module, const ir::ElementSegment& segment);
std::optional<std::uint64_t> fixed_offset(const ir::Module& module, const ir::DataSegment& segment);

// For each memory, whether the host or any instruction can look at it.
std::vector<bool> find_seen_memories(const ir::Module& module);

// Removes the items of one of kRemovableSpaces that are not to stay. Nothing that stays may name them.
void remove_declarations(const ModuleContext& context, ir::Space space, const std::vector<bool>& stays);

}  // namespace reloop::passes
