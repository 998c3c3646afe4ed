// The part of ModuleState for statics, and for what else a linker is told.
#include "ir/statics.h"

#include "builder/handle.h"
#include "builder/module_state.h"

namespace reloop::builder {

void ModuleState::imply_memory() {
  if (!module.memories.empty()) return;
  ir::add_default_memory(module);
  has_implied_memory_ = true;
}

void ModuleState::drop_implied_memory() {
  if (!std::exchange(has_implied_memory_, false)) return;
  module.memories.clear();
  spellings.clear();  // They were checked against that memory.
  std::erase_if(module.exports, [](const ir::Export& one) { return one.kind == ir::EntityKind::Memory; });
}

Handle ModuleState::add_static(std::string_view name, const Static& contents) {
  if (contents.bytes.size() > UINT32_MAX) fail("static " + quote(name) + " takes more than 4 GiB");
  imply_memory();
  module.statics.push_back({{std::string(name)},
                            std::string(contents.bytes),
                            std::max(contents.size, size_of(contents.bytes)),
                            contents.align,
                            contents.read_only});
  return newest(Sort::Static);
}

ir::Operation ModuleState::address_of(Handle target, std::int32_t addend) const {
  const EntityRef ref = resolve(target, "an address");
  if (ref.sort == Sort::Static) return ir::Operation::of_address(ref.index, addend);
  if (ref.sort != Sort::Function) fail_needs("an address", "a static or a function", describe(ref.sort));
  if (addend != 0) fail("nothing can be added to the address of a function");
  return ir::Operation::of(ir::Op::FunctionAddress, ref.index);
}

void ModuleState::add_pointer(Handle holder, std::uint32_t offset, Handle target, std::int32_t addend) {
  module.statics[resolve_as(Sort::Static, holder, "add_pointer")].pointers.push_back(
      {offset, address_of(target, addend)});
}

void ModuleState::set_linkage(Handle entity, Linkage linkage) {
  static_assert(index_of(Visibility::Exported) == index_of(ir::Visibility::Exported));
  declaration(entity, "set_linkage").linkage = {linkage.weak,
                                                static_cast<ir::Visibility>(linkage.visibility)};
}

void ModuleState::add_constructor(Handle function, std::uint32_t priority) {
  module.constructors.push_back({resolve_as(Sort::Function, function, "add_constructor"), priority});
}

void ModuleState::add_custom_section(std::string_view name, std::string_view bytes) {
  module.custom_sections.push_back({std::string(name), std::string(bytes)});
}

}  // namespace reloop::builder
