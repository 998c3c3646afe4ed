// A global that the host cannot see and nothing writes becomes immutable, so that `constants` knows its
// value. One that nothing reads loses its writes, and `dead-functions` then removes it.
#include "passes/memory/object_form.h"
#include "passes/passes.h"

namespace reloop::passes {

void simplify_globals(const ModuleContext& context) {
  ir::Module& module = context.module;
  std::vector<bool> is_read(module.globals.size());
  // The code of stack frames is written later, and uses the stack pointer.
  for (std::uint32_t i = 0; i < module.globals.size(); ++i)
    is_read[i] =
        module.globals[i].import || (context.awaits_layout && module.globals[i].name == kStackPointer);
  for (const ir::Export& entry : module.exports) {
    if (entry.kind == ir::EntityKind::Global) is_read[entry.index] = true;
  }
  std::vector<bool> is_written = is_read;
  for (std::uint32_t function = 0; function < module.functions.size(); ++function) {
    for (const ir::Mention& mention : context.survey(function).mentions) {
      if (mention.space == ir::Space::Global)
        (mention.op == Op::GlobalSet ? is_written : is_read)[mention.index] = true;
    }
  }
  for (std::uint32_t i = 0; i < module.globals.size(); ++i) {
    if (!is_written[i]) module.globals[i].is_mutable = false;
  }

  const auto is_needless = [&](const ir::Mention& mention) {
    return mention.op == Op::GlobalSet && !is_read[mention.index];
  };
  for (std::uint32_t function = 0; function < module.functions.size(); ++function) {
    const List<ir::Mention>& mentions = context.survey(function).mentions;
    if (std::none_of(mentions.begin(), mentions.end(), is_needless)) continue;
    context.edit(function, [&](Editor& edit) {
      const ir::Body& body = edit.body();
      for (BlockId id = 0; id < body.blocks.size(); ++id)
        edit.remove_code_if(
            id, [&](Value inst) { return body[inst].op == Op::GlobalSet && !is_read[body[inst].global()]; });
    });
  }
}

}  // namespace reloop::passes
