#include "passes/helpers/call_sites.h"

namespace reloop::passes {

// Last site first, so that every instruction moves once.
void cut_at_calls(Editor& edit, std::span<CallInBlock> sites) {
  const ir::Body& body = edit.body();
  for (std::size_t i = sites.size(); i-- > 0;) {
    CallInBlock& site = sites[i];
    const ir::InstList& code = body.blocks[site.block].code;
    std::size_t position = code.size() - 1;
    while (code[position] != site.call) --position;
    if (!ir::is_tail_call(body[site.call].op)) site.after = edit.split_block(site.block, position + 1);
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
  edit.set_goto(block, std::move(onward));
}

}  // namespace reloop::passes
