#include "passes/helpers/call_sites.h"

#include "ir/typing.h"

namespace reloop::passes {

namespace {

// `ending` is a jump after a call, or has handlers of its own, or is a throw.
ir::Ending with_handlers(ir::Ending ending, const ir::Ending& handlers) {
  if (handlers.tags.empty()) return ending;
  if (ending.exit == ir::Exit::Goto) ending.exit = ir::Exit::Try;
  for (std::size_t i = 0; i < handlers.tags.size() && !ending.catches_all(); ++i) {
    if (std::find(ending.tags.begin(), ending.tags.end(), handlers.tags[i]) == ending.tags.end())
      ending.add_handler(handlers.tags[i], handlers.edges[i]);
  }
  return ending;
}

void take_handlers(Editor& edit, CallInBlock& site) {
  site.handlers = edit.take_ending(site.after);
  ir::EdgeList& edges = site.handlers.edges;
  edit.set_goto(site.after, std::move(edges[0]));
  edges.erase(edges.begin(), edges.begin() + 1);
}

}  // namespace

// Last site first, so that every instruction moves once.
void cut_at_calls(Editor& edit, std::span<CallInBlock> sites) {
  const ir::Body& body = edit.body();
  for (std::size_t i = sites.size(); i-- > 0;) {
    CallInBlock& site = sites[i];
    const ir::InstList& code = body.blocks[site.block].code;
    std::size_t position = code.size() - 1;
    while (code[position] != site.call) --position;
    const bool has_handlers = body.blocks[site.block].exit == ir::Exit::Try;
    if (!ir::is_tail_call(body[site.call].op)) site.after = edit.split_block(site.block, position + 1);
    if (has_handlers) take_handlers(edit, site);
    edit.truncate_code(site.block, position);
    for (std::uint32_t k = 0, count = body.result_count(site.call); k < count; ++k) {
      const Value result = ir::Body::result(site.call, k);
      edit.replace(result, edit.add_param(site.after, body[result].type, body[result].variable));
    }
  }
  for (std::size_t i = sites.size(); i-- > 1;) {
    if (sites[i].block == sites[i - 1].block) sites[i].block = sites[i - 1].after;
  }
}

void end_with_call(Editor& edit, BlockId block, const CallInBlock& site, ir::Operation call,
                   std::span<const Value> args) {
  if (site.after == kNone) {
    call.op = ir::as_tail_call(call.op);
    edit.append(block, edit.make(call, {}, args));
    edit.set_ending(block, {ir::Exit::TailCall});
    return;
  }
  call.op = ir::as_plain_call(call.op);
  std::vector<Type> types;
  for (const Value param : edit.body().blocks[site.after].params) types.push_back(edit.body()[param].type);
  const Value made = edit.append(block, edit.make(call, types, args));
  ir::Edge onward{site.after};
  for (std::uint32_t i = 0; i < types.size(); ++i) onward.args.push_back(ir::Body::result(made, i));
  edit.set_ending(block, with_handlers(ir::Ending::jump(std::move(onward)), site.handlers));
}

void cover_with_handlers(const ir::Module& module, Editor& edit, BlockId block, const CallInBlock& site) {
  const ir::Body& body = edit.body();
  const ir::Exit exit = body.blocks[block].exit;
  std::size_t end = body.blocks[block].code.size();
  if (exit == ir::Exit::Try || exit == ir::Exit::Throw)
    edit.set_ending(block, with_handlers(edit.take_ending(block), site.handlers));
  if (exit == ir::Exit::Try || exit == ir::Exit::Throw || exit == ir::Exit::TailCall) --end;
  for (; end > 0; --end) {
    const ir::Operation last = body[body.blocks[block].code[end - 1]];
    if (ir::info(last.op).family != ir::Family::Call) continue;
    ir::Ending jump = ir::Ending::jump({edit.split_block(block, end)});
    edit.set_ending(block,
                    ir::may_throw(module, last) ? with_handlers(std::move(jump), site.handlers) : jump);
  }
}

}  // namespace reloop::passes
