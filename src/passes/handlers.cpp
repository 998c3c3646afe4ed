// Removes the handlers that no exception can reach: those of a call to a function that never throws, and
// those of a throw that are for other tags. A throw that a handler of its own function is sure to catch
// becomes a jump.
#include "ir/typing.h"
#include "passes/helpers/throwing.h"
#include "passes/passes.h"
#include "support/parallel.h"

namespace reloop::passes {
namespace {

bool is_sure_to_catch(std::uint32_t handled, std::uint32_t thrown) {
  return handled == ir::kAnyTag || handled == thrown;
}

// The host may give one tag for two imports.
bool may_catch(const ir::Module& module, std::uint32_t handled, std::uint32_t thrown) {
  return is_sure_to_catch(handled, thrown) || (module.tags[handled].import && module.tags[thrown].import);
}

// The handler's target gets the operands of the throw in the place of what it would have caught.
void jump_to_handler(Editor& edit, BlockId id, ir::Edge handler) {
  const ir::Body& body = edit.body();
  const ir::InstList& code = body.blocks[id].code;
  for (Value& arg : handler.args) {
    if (body.is_caught(arg)) arg = body.operands(code.back())[body[arg].payload_position()];
  }
  edit.truncate_code(id, code.size() - 1);
  edit.set_goto(id, {handler.to, 1, std::move(handler.args)});
}

void prune_throw(const ir::Module& module, Editor& edit, BlockId id) {
  const ir::Block& block = edit.body().blocks[id];
  const std::uint32_t thrown = edit.body()[block.code.back()].tag();
  ir::Ending kept{ir::Exit::Throw};
  bool is_caught = false;
  for (std::size_t i = 0; i < block.tags.size() && !is_caught; ++i) {
    if (may_catch(module, block.tags[i], thrown)) kept.add_handler(block.tags[i], block.edges[i]);
    is_caught = is_sure_to_catch(block.tags[i], thrown);
  }
  if (is_caught && kept.edges.size() == 1 && !edit.body().takes_exception(kept.edges[0])) {
    jump_to_handler(edit, id, kept.edges[0]);
  } else if (kept.edges.size() < block.edges.size()) {
    edit.set_ending(id, std::move(kept));
  }
}

void prune_in(const ir::Module& module, Editor& edit) {
  const ir::Body& body = edit.body();
  for (BlockId id = 0; id < body.blocks.size(); ++id) {
    const ir::Block& block = body.blocks[id];
    if (block.tags.empty()) continue;
    const ir::Inst& last = body[block.code.back()];
    if (last.op == Op::Throw) {
      prune_throw(module, edit, id);
    } else if (!ir::may_throw(module, last)) {
      edit.set_goto(id, block.edges[0]);
    }
  }
  edit.remove_unreachable_blocks();
}

}  // namespace

void prune_handlers(const ModuleContext& context) {
  const ir::Module& module = context.module;
  if (!module.features.has(ir::Feature::Exnref)) return;
  find_functions_that_never_throw(context);
  parallel_for(module.functions.size(), context.jobs, [&](std::size_t function) {
    if (context.body(function).has_handlers())
      context.edit(function, [&](Editor& edit) { prune_in(module, edit); });
  });
}

}  // namespace reloop::passes
