#include "passes/memory/object_form.h"

#include <algorithm>

#include "ir/statics.h"
#include "support/failure.h"

namespace reloop::passes {
namespace {

void refuse_what_cannot_move(const ir::Module& module) {
  if (!module.data.empty()) fail("an object has no data segments, as the linker places data: use statics");
  if (!module.elements.empty())
    fail("an object has no element segments, as the linker fills the table: use `address`");
  if (module.memories.size() > 1) fail("an object has one memory");
  for (const ir::Global& global : module.globals) {
    if (global.import || (global.init.size() == 1 && ir::is_constant(global.init[0].op))) continue;
    fail("global " + quote(global.name) + ": in an object, its initial value must be a number or a null");
  }
}

void drop_exports(ir::Module& module, ir::EntityKind kind) {
  std::erase_if(module.exports, [&](const ir::Export& one) { return one.kind == kind && one.index == 0; });
}

}  // namespace

void give_object_form(ir::Module& module) {
  refuse_what_cannot_move(module);
  ir::add_default_memory(module);
  ir::Memory& memory = module.memories[0];
  memory.import = {"env", "__linear_memory"};
  memory.limits.min = 0;
  if (!memory.is_shared) memory.limits.max.reset();
  drop_exports(module, ir::EntityKind::Memory);

  if (!module.tables.empty() && module.tables[0].type == ir::Type::FuncRef) {
    module.tables[0].import = {"env", "__indirect_function_table"};
    module.tables[0].limits = {.is_64 = module.tables[0].limits.is_64};
    drop_exports(module, ir::EntityKind::Table);
  }
  if (module.start) module.constructors.push_back({*std::exchange(module.start, std::nullopt), UINT32_MAX});

  // Another object's definition may take the place of a weak one.
  for (ir::Function& function : module.functions) {
    function.may_be_replaced = function.linkage.is_weak;
    if (function.may_be_replaced) function.may_inline = false;
  }
}

}  // namespace reloop::passes
